// Kinds writes the table of internal/aso from the source of Azure Service
// Operator's Go module. It keeps names and shapes, and no text or code.
//
//	go run -C tools/kinds . ../../internal/aso/kinds.zip MODULE-DIRECTORY...
//
// Name the newest release first. An older one adds the kinds and versions that
// the newer have dropped. docs/operator.md says which releases are in use.
package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: kinds TABLE MODULE-DIRECTORY...")
		os.Exit(2)
	}
	if err := generate(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// generate rewrites the table, or leaves it as it is if anything is amiss.
func generate(table string, modules []string) error {
	kinds := map[string]*kind{}
	for _, module := range modules {
		if err := readModule(module, kinds); err != nil {
			return err
		}
	}
	var sorted []*kind
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		sorted = append(sorted, kinds[name])
	}
	earlier, err := readIndex(table)
	if err != nil {
		return err
	}
	if err := orderVersions(sorted, earlier); err != nil {
		return err
	}
	return writeTable(table, sorted)
}

// readModule adds the versions in a release of ASO that kinds does not have yet.
func readModule(module string, kinds map[string]*kind) error {
	folders, err := filepath.Glob(filepath.Join(module, "api", "*", "v*", "arm"))
	if err != nil || len(folders) == 0 {
		return fmt.Errorf("%s is not the module github.com/Azure/azure-service-operator/v2", module)
	}
	plurals, err := readPlurals(module)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		folder = filepath.Dir(folder)
		group, version := filepath.Base(filepath.Dir(folder))+".azure.com", filepath.Base(folder)
		api, err := readAPI(folder)
		if err != nil {
			return err
		}
		for _, name := range api.kinds() {
			found, err := api.kind(group, version, name)
			if err != nil {
				return fmt.Errorf("%s %s/%s: %w", name, group, version, err)
			}
			if kinds[found.id()] == nil {
				found.Plural = plurals[strings.ToLower(found.id())]
				kinds[found.id()] = found
			}
			if err := kinds[found.id()].absorb(found); err != nil {
				return fmt.Errorf("%s %s/%s: %w", name, group, version, err)
			}
		}
	}
	return nil
}
