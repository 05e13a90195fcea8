// Writes the events of `go test -json` where Tenon reads them.

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const reportPrefix = "tenon-go-"

type Event struct {
	Action  string
	Package string `json:",omitempty"`
	Test    string `json:",omitempty"`
	Output  string `json:",omitempty"`
}

// report runs a `go test -json`, and gives its status. `echo` gets each line that it prints, and the event in it.
func (project *Project) report(module *Module, command *exec.Cmd, echo func(line string, event Event)) int {
	name := filepath.Join(out, fmt.Sprintf("%s%d.gotest", reportPrefix, time.Now().UnixNano()))
	file, err := os.Create(name)
	check(err)
	defer file.Close()
	var complaints, buildOutput strings.Builder
	command.Stderr = io.MultiWriter(os.Stderr, &complaints)
	pipe, err := command.StdoutPipe()
	check(err)
	check(command.Start())

	// Each event is written at once, so that a test which hangs is known.
	encoder, printed := json.NewEncoder(file), bufio.NewReader(pipe)
	started, unbuilt := false, false
	for {
		line, err := printed.ReadString('\n')
		if err != nil {
			break
		}
		var event Event
		if json.Unmarshal([]byte(line), &event) != nil {
			// Before Go 1.24, the line for a package that did not build is plain text.
			event = Event{Action: "output", Output: line}
		}
		echo(line, event)
		if event.Action == "build-output" {
			buildOutput.WriteString(event.Output)
		}
		started = started || event.Action == "start"
		unbuilt = unbuilt || event.Test == "" && strings.HasSuffix(event.Output, " failed]\n")
		event.Package = project.reportedName(event.Package)
		check(encoder.Encode(event))
	}
	status := statusOf(command.Wait())
	// Build tags may leave a module with no package.
	if !started && strings.Contains(complaints.String(), "no packages to test") {
		return 0
	}
	if status != 0 && (unbuilt || !started) {
		write(filepath.Join(out, "build-failed"), "")
		if cause := module.lacking(buildOutput.String() + complaints.String()); cause != "" {
			write(filepath.Join(out, "not-set-up"), cause)
		}
	}
	return status
}

// reportedName gives a package the path that it would have in the main module. Tenon names a test by what follows
// that module's path, which is then the test's folder in any module.
func (project *Project) reportedName(importPath string) string {
	var owner *Module
	for _, module := range project.Modules {
		if isWithin(importPath, module.Path) && (owner == nil || len(module.Path) > len(owner.Path)) {
			owner = module
		}
	}
	if owner == nil || importPath == "" {
		return importPath
	}
	name := strings.TrimPrefix(owner.Folder, project.Folder) + strings.TrimPrefix(importPath, owner.Path)
	if exists(filepath.Join(project.Folder, "go.mod")) {
		return project.main().Path + name
	}
	return name
}

// removeReports leaves no trace of the driver's runs so far.
func removeReports() {
	entries, _ := os.ReadDir(out)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, reportPrefix) || name == "build-failed" || name == "not-set-up" {
			check(os.Remove(filepath.Join(out, name)))
		}
	}
}
