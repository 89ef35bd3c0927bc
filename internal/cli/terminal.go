package cli

import (
	"os"

	"golang.org/x/term"

	"github.com/tenon-iac/tenon/internal/live"
	"github.com/tenon-iac/tenon/internal/render"
)

// descriptor finds the terminal behind a stream, if there is one.
func descriptor(stream any) (fd int, isTerminal bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// styleOf says how to draw on a stream. Anything but a terminal gets no
// colour and no wrapping, so that scripts can search it line by line.
func styleOf(stream any) render.Style {
	fd, ok := descriptor(stream)
	if !ok {
		return render.Style{}
	}
	width, _, _ := term.GetSize(fd)
	return render.Style{
		Terminal: true,
		Width:    width,
		Color:    os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableEscapes(fd),
	}
}

func (a *app) noColor() { a.outStyle.Color, a.errStyle.Color = false, false }

// automated reports whether a program runs tenon, so that no one follows hints or watches.
func automated() bool { return os.Getenv("TF_IN_AUTOMATION") != "" }

// takeScreen sends all output above a live area. It gives nil, and changes nothing,
// where escapes are unwanted or the log would run through the area.
func (a *app) takeScreen() *live.Screen {
	fd, _ := descriptor(a.stdout)
	if !a.outStyle.Color || a.outStyle.Width == 0 || automated() || a.logsToTerminal {
		return nil
	}
	screen := live.NewScreen(a.stdout, func() (columns, rows int) {
		columns, rows, _ = term.GetSize(fd)
		return columns, rows
	})
	a.AtAbort(func() error {
		screen.Close()
		return nil
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stdout = screen.Above(a.stdout)
	if a.errStyle.Terminal {
		a.stderr = screen.Above(a.stderr)
	}
	return screen
}
