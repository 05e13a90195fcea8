// The driver installs and tests a Go project for Tenon. Its first argument names the step.
package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// The status of an install that lacks something for which the project is not to blame.
const statusNotSetUp = 69

var (
	out     = os.Getenv("TENON_OUT")
	scratch = os.Getenv("TENON_SCRATCH")
	shared  = os.Getenv("TENON_SHARED")
	driver  = filepath.Join(scratch, "driver")
)

func main() {
	step, args := os.Args[1], os.Args[2:]
	if step != "install" && step != "measure" {
		os.Setenv("GOPROXY", "off")
	}
	os.Exit(runStep(step, args))
}

func runStep(step string, args []string) int {
	switch step {
	case "install":
		return install()
	case "build":
		return inEachModule("test", "-exec", "true", "./...")
	case "lint":
		return inEachModule("vet", "./...")
	case "format":
		return formatFiles(args)
	case "lint-files":
		return lintFiles(args)
	case "load":
		return inEachModule("test", "-run", "^$", "./...")
	case "snippet":
		return show(openProject().main().command("run", "./tenon_snippet"))
	case "examples":
		return runExamples()
	case "run":
		return runProgram(args)
	case "test":
		return test(args)
	case "own-test":
		return ownTest(args[0])
	// The last two are started by the steps above, through other programs.
	case "go":
		return standInForGo(args)
	case "measure":
		return measure(args[0], args[1], args[2:])
	}
	panic("no such step: " + step)
}

func inEachModule(args ...string) (status int) {
	for _, module := range openProject().tested() {
		status = max(status, show(module.command(args...)))
	}
	return status
}

func runExamples() int {
	project := openProject()
	folder := project.Folder
	walk(project.Folder, func(path string, entry fs.DirEntry) {
		if entry.Name() == "tenon_examples_test.go" {
			folder = filepath.Dir(path)
		}
	})
	return show(project.moduleOf(folder).command("test", "-count=1", "-vet=off", "-run", "^TestTenonExamples$", folder))
}

func runProgram(args []string) int {
	module, example := openProject().main(), regexp.MustCompile(`/examples?/`)
	programs, err := module.output("list", "-f", `{{if eq .Name "main"}}{{.ImportPath}}{{end}}`, "./...")
	check(err)
	for _, name := range strings.Fields(programs) {
		if example.MatchString(name) {
			continue
		}
		program := filepath.Join(scratch, filepath.Base(name)+".bin")
		if status := show(module.command("build", "-o", program, name)); status != 0 {
			return status
		}
		return become(exec.Command(program, args...))
	}
	check(errors.New("This project has no entry point. Add a package main, or set run in .tenon/project.toml."))
	return 1
}
