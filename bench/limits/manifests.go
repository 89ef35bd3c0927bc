//go:build linux

package main

import (
	"fmt"
	"strings"
)

func manifests() []trial {
	manifest := func(name, want string, c content) trial {
		return trial{name: "manifest: " + name, args: "manifest apply -sandbox -f m.yaml", want: want, files: files{"m.yaml": c}}
	}
	expression := func(cel string) content {
		return text(fmt.Sprintf(`apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: group}
spec:
  location: northeurope
  operatorSpec:
    configMapExpressions:
    - {name: out, key: k, value: %q}
`, cel))
	}
	long := `"` + strings.Repeat("a", 1000) + `"`
	return []trial{
		manifest("a file of 5 GiB", "8 MiB", sparse("#")),
		{name: "manifest: a pipe with no end", args: "manifest apply -sandbox -f -", want: "8 MiB", stdin: letters.open},
		manifest("4 million list items", "300000 values", repeated("[", "1,", 4e6, "]")),
		manifest("100,000 [", "64 levels", repeated("", "[", 100_000, "")),
		manifest("12 levels of nine aliases", "Aliases expand too far", aliases()),
		manifest("200,000 directives", "%TAG", numbered("", 200_000, func(i int) string { return fmt.Sprintf("%%TAG !t%d! tag:x\n", i) }, "---\n")),
		manifest("CEL with eight nested loops of ten", "cost", expression(strings.Repeat("[1,2,3,4,5,6,7,8,9,0].map(x, ", 8)+"x"+strings.Repeat(")", 8)+`.size() > 0 ? "" : ""`)),
		manifest("CEL that multiplies a string by 1,000 three times", "1 MiB", expression(long+strings.Repeat(`.replace("a", `+long+")", 3))),
	}
}
