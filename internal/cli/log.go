package cli

import (
	"cmp"
	"log/slog"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// levelTrace is TF_LOG's most talkative level.
const levelTrace = slog.LevelDebug - 4

// openLog sets a.log from TF_LOG and TF_LOG_PATH. Nothing that is logged may
// hold a value from a configuration, a state or the command line.
func (a *app) openLog() (closeLog func(), diags hcl.Diagnostics) {
	closeLog = func() {}
	setting, plugins := logSetting("TF_LOG_CORE"), logSetting("TF_LOG_PROVIDER")
	if setting == "OFF" && plugins == "OFF" {
		return closeLog, nil
	}
	w := a.stderr
	if path := os.Getenv("TF_LOG_PATH"); path != "" {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return closeLog, errorf("Cannot open the log", "TF_LOG_PATH: %s.", err)
		}
		w, closeLog = file, func() { file.Close() }
	}
	_, a.logsToTerminal = descriptor(w)
	if plugins != "OFF" {
		a.pluginLog = w
	}
	if setting == "OFF" {
		return closeLog, nil
	}
	// As in Terraform, a setting that is not a level means TRACE.
	var level slog.Level
	if level.UnmarshalText([]byte(setting)) != nil {
		level = levelTrace
	}
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: nameTrace}
	a.log = slog.New(slog.NewTextHandler(w, options))
	if setting == "JSON" {
		a.log = slog.New(slog.NewJSONHandler(w, options))
	}
	return closeLog, nil
}

func logSetting(specific string) string {
	return strings.ToUpper(cmp.Or(os.Getenv(specific), os.Getenv("TF_LOG"), "OFF"))
}

func nameTrace(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.LevelKey && attr.Value.Any() == levelTrace {
		attr.Value = slog.StringValue("TRACE")
	}
	return attr
}
