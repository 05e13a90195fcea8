// Tells a build that the machine cannot do from one that the code breaks.

package main

import (
	"regexp"
	"strings"
)

// lacking gives the cause and the next step, or nothing if the project is to blame for what its build printed.
func (module *Module) lacking(printed string) string {
	const library = "Install that library's development package."
	for _, sign := range []struct{ pattern, advice string }{
		{`C compiler .* not found|requires cgo|exec: "(g\+\+|clang\+\+|pkg-config)"`, "Install the C and C++ build tools."},
		{`fatal error: .*(No such file or directory|file not found)`, library},
		{`was not found in the pkg-config search path|cannot find -l|library .*not found`, library},
		{`requires go >= `, "Install that version of Go, and put it first on PATH."},
		{`module lookup disabled by GOPROXY=off`, "It was not fetched. Give an install command in .tenon/project.toml."},
	} {
		for _, line := range lines(printed) {
			isUndeclared := strings.Contains(line, "cannot find module providing")
			if regexp.MustCompile(sign.pattern).MatchString(line) && !isUndeclared {
				return strings.TrimSpace(line) + "\n" + sign.advice
			}
		}
	}
	// With no C compiler, Go leaves out the files that need one, and complains only of what they define.
	if enabled, _ := module.output("env", "CGO_ENABLED"); enabled == "0" {
		packages, _ := module.packages("CGO_ENABLED=1")
		for _, p := range packages {
			if !p.Standard && len(p.CgoFiles) > 0 {
				return p.ImportPath + " uses cgo, and there is no C compiler. Install one."
			}
		}
	}
	return ""
}
