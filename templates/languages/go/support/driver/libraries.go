// Libraries that Tenon has just added to a project that it writes.

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The line that the pack's manifest adds. It may name a package or "latest", which only `go get` resolves.
var addedLine = regexp.MustCompile(`(?m)^require ([^\s(]+) (\S+)\r?\n`)

func resolveNewRequirements() error {
	here, err := os.Getwd()
	if err != nil || exists("vendor") {
		return err
	}
	// In somebody's repository, a requirement that go.sum lacks is a fault for the build to report.
	mayBeAdded := !exists(filepath.Join(repository(), ".git")) && nearest(here, "go.work") == ""
	before, sums := read("go.mod"), read("go.sum")
	isKnown := func(name, version string) bool {
		if strings.Contains(sums, name+" "+version) {
			return true
		}
		// The registry's module of the same name as a replaced one is another's.
		for _, replaced := range readManifest(filepath.Join(here, "go.mod")).Replace {
			if replaced.Old.Path == name {
				return true
			}
		}
		return false
	}
	var names, wanted []string
	rest := addedLine.ReplaceAllStringFunc(before, func(line string) string {
		words := strings.Fields(line)
		name, version := words[1], words[2]
		if version != "latest" && (!mayBeAdded || isKnown(name, version)) {
			return line
		}
		names, wanted = append(names, name), append(wanted, name+"/...@"+version)
		return ""
	})
	if len(wanted) == 0 {
		return nil
	}
	write("go.mod", rest)
	module := &Module{Folder: here, Workspace: "off"}
	if _, err := module.output(append([]string{"get"}, wanted...)...); err != nil {
		return err
	}
	// No code imports them yet, which is all that "indirect" means here.
	text := read("go.mod")
	for _, name := range names {
		text = regexp.MustCompile(`(?m)^((?:require |\t)`+regexp.QuoteMeta(name)+` \S+) // indirect`).ReplaceAllString(text, "$1")
	}
	write("go.mod", text)
	return nil
}
