// A project's own test line, in which each `go test` also writes a report.

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var standIns = filepath.Join(scratch, "stand-ins")

// ownTest runs the line with the driver in the place of `go`. GOFLAGS=-json would change every other Go command too.
func ownTest(line string) int {
	project := openProject()
	project.save()
	standIn := filepath.Join(standIns, "go")
	write(standIn, "#!/bin/sh\nexec \"$TENON_SCRATCH/driver\" go \"$@\"\n")
	check(os.Chmod(standIn, 0o755))
	path := os.Getenv("PATH")
	if programs := project.main().programs(); programs != "" {
		path = programs + ":" + path
	}
	os.Setenv("PATH", standIns+":"+path)
	status := show(exec.Command("sh", "-c", line))

	entries, _ := os.ReadDir(out)
	isReport := regexp.MustCompile(`\.(xml|gotest|tap|events)$`).MatchString
	for _, entry := range entries {
		if isReport(entry.Name()) && !strings.HasPrefix(entry.Name(), reportPrefix) {
			removeReports()
		}
	}
	return status
}

func standInForGo(args []string) int {
	os.Setenv("PATH", strings.ReplaceAll(os.Getenv("PATH"), standIns+":", ""))
	hasFlag := func(names string) bool {
		return slices.ContainsFunc(args, regexp.MustCompile(`^--?(`+names+`)(=|$)`).MatchString)
	}
	position := slices.Index(args, "test")
	isTest := position == 0 || position == 2 && args[0] == "-C"
	if !isTest || hasFlag("c|list|n|h|help") {
		return become(exec.Command("go", args...))
	}
	echo := func(line string, _ Event) { fmt.Print(line) }
	if !hasFlag("json") {
		// -C has to be the first flag.
		position = max(position+1, slices.Index(args, "-C")+2)
		args, echo = slices.Insert(args, position, "-json"), func(_ string, event Event) { fmt.Print(event.Output) }
	}
	project := openProject()
	return project.report(project.main(), exec.Command("go", args...), echo)
}
