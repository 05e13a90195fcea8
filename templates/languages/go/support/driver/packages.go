// What `go list` knows of a module's packages.

package main

import (
	"encoding/json"
	"strings"
)

type Package struct {
	// For a package that is compiled for a test, this ends with the test's name in brackets.
	ImportPath string
	Dir        string
	Standard   bool
	// It is not the module's own, only imported.
	DepOnly bool
	ForTest string
	Module  *struct {
		Version
		Replace *Version
	}
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Imports, Deps                                []string
	Error                                        *struct{ Err string }
}

// packages lists the module's packages, their tests and all that those import. During an install, Go fetches them.
func (module *Module) packages(variables ...string) ([]Package, error) {
	const fields = "ImportPath,Dir,Standard,DepOnly,ForTest,Module,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Imports,Deps,Error"
	command := module.command("list", "-e", "-deps", "-test", "-json="+fields, "./...")
	command.Env = append(command.Env, variables...)
	text, err := capture(command)
	var packages []Package
	for decoder := json.NewDecoder(strings.NewReader(text)); err == nil && decoder.More(); {
		var next Package
		err = decoder.Decode(&next)
		packages = append(packages, next)
	}
	return packages, err
}

func (p Package) isInRepository() bool {
	return isWithin(p.Dir, repository())
}

// isTestProgram is true of the main package that Go writes for each package with tests.
func (p Package) isTestProgram() bool {
	return !p.DepOnly && strings.HasSuffix(p.ImportPath, ".test")
}

// isListed is true of the packages that `./...` stands for.
func (p Package) isListed() bool {
	return !p.DepOnly && p.ForTest == "" && !p.isTestProgram()
}

func (p Package) hasTests() bool {
	return len(p.TestGoFiles)+len(p.XTestGoFiles) > 0
}
