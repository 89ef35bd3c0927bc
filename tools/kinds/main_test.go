package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// These are in the manner of ASO's generated code, with ~ for a backquote.
const (
	widgetTypes = `package v
type Widget struct {
	Spec Widget_Spec ~json:"spec"~
	Status Widget_STATUS ~json:"status"~
}
func (w *Widget) AzureName() string { return w.Spec.AzureName }
func (w Widget) GetAPIVersion() string { return "DATE" }
func (w *Widget) GetResourceScope() int { return genruntime.ResourceScopeResourceGroup }
func (w *Widget) GetSupportedOperations() []int { return []int{genruntime.ResourceOperationGet} }
func (w *Widget) GetType() string { return "Example.Toys/widgets" }
type Widget_Spec struct {
	AzureName string ~json:"azureName"~
	Owner *genruntime.KnownResourceReference ~group:"resources.azure.com" json:"owner" kind:"ResourceGroup"~
	// +kubebuilder:validation:Required
	// A sentence that must not be kept.
	Password *genruntime.SecretReference ~json:"FIELD"~
}
func (w *Widget_Spec) ConvertToARM() {
	if w.Password != nil { result.Properties = &arm.Properties{} }
	if w.Password != nil { found := lookup(*w.Password); result.Properties.Word = &found }
}
type Widget_STATUS struct { Host *string ~json:"host"~ }
func (w *Widget_STATUS) PopulateFromARM() {
	if typedInput.Properties != nil { host := *typedInput.Properties.Host; w.Host = &host }
}`
	widgetARM = `package arm
type Widget_Spec struct { Properties *Properties ~json:"properties,omitempty"~ }
type Widget_STATUS struct { Properties *Properties ~json:"properties,omitempty"~ }
type Properties struct {
	Word *string ~json:"word,omitempty"~
	Host *string ~json:"hostName,omitempty"~
}`
	widgetStorage = "// +kubebuilder:rbac:groups=toys.azure.com,resources=widgets,verbs=get\ntype Widget struct"
)

func release(t *testing.T, date, field string) string {
	dir, fill := t.TempDir(), strings.NewReplacer("~", "`", "DATE", date, "FIELD", field)
	for folder, text := range map[string]string{".": widgetTypes, "arm": widgetARM, "storage": widgetStorage} {
		folder = filepath.Join(dir, "api", "toys", "v"+strings.ReplaceAll(date, "-", ""), folder)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, "widget_types_gen.go"), []byte(fill.Replace(text)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestALaterTableKeepsWhatClustersHold(t *testing.T) {
	table := filepath.Join(t.TempDir(), "kinds.zip")
	older, newer := release(t, "2024-01-01", "password"), release(t, "2025-01-01", "passphrase")
	if err := generate(table, []string{older}); err != nil {
		t.Fatal(err)
	}
	if err := generate(table, []string{newer}); err == nil || !strings.Contains(err.Error(), "would lose the version v20240101") {
		t.Errorf("dropping a version gives %v", err)
	}
	if err := generate(table, []string{newer, older}); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(table)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	for file, parts := range map[string][]string{
		indexFile: {`"plural":"widgets"`, `"owner":"ResourceGroup.resources.azure.com","versions":["v20240101","v20250101"],"permanent":true`},
		"toys.azure.com.json": {
			`{"name":"passphrase","form":"secret","wire":"properties/word","required":true},{"name":"password","form":"secret","wire":"properties/word"}`,
			`{"name":"host","type":"string","wire":"properties/hostName"}`,
		},
	} {
		text, _ := fs.ReadFile(archive, file)
		for _, part := range parts {
			if !strings.Contains(string(text), part) || strings.Contains(string(text), "sentence") {
				t.Errorf("%s lacks %s, or holds a comment:\n%s", file, part, text)
			}
		}
	}
}
