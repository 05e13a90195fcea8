// Runs one package's test program with counters. `go test -exec` starts this in the package's folder.

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Tests that are quicker than this together cost a mutant less than linking them does.
const worthSplitting = time.Second

// The name of the profile of all of a package's tests. The others are named after one test each.
const wholePackage = "all"

func profilesOf(profiles, folder string) string {
	return filepath.Join(profiles, hash(folder))
}

func measure(profiles, program string, args []string) int {
	here, err := os.Getwd()
	check(err)
	folder := profilesOf(profiles, here)
	check(os.MkdirAll(folder, 0o755))
	// Runs that share a folder of counters would add up.
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-test.gocoverdir") })
	into := func(name string) []string {
		return append(slices.Clone(args), "-test.coverprofile="+filepath.Join(folder, name))
	}
	start := time.Now()
	status := show(exec.Command(program, into(wholePackage)...))
	reachesAny := regexp.MustCompile(`(?m) [1-9]\d*$`).MatchString(read(filepath.Join(folder, wholePackage)))
	if took := time.Since(start); status == 0 && reachesAny && took > worthSplitting {
		if names, ok := measureEach(program, into, 2*took); !ok {
			for _, name := range names {
				os.Remove(filepath.Join(folder, name))
			}
		}
	}
	return status
}

// measureEach runs each test alone, since Go has one set of counters for a process. It gives up if a test needs
// the others, or if their shared setup makes that slow.
func measureEach(program string, into func(name string) []string, budget time.Duration) (names []string, ok bool) {
	limit, cancel := context.WithTimeout(context.Background(), budget)
	defer cancel()
	listed, err := capture(exec.CommandContext(limit, program, "-test.list=."))
	isTest := regexp.MustCompile(`^(Test|Example|Fuzz)[\pL\pN_]*$`).MatchString
	names = slices.DeleteFunc(lines(listed), func(line string) bool { return !isTest(line) })
	if err != nil || len(names) < 2 {
		return names, false
	}
	for _, name := range names {
		if exec.CommandContext(limit, program, append(into(name), "-test.run=^"+name+"$")...).Run() != nil {
			return names, false
		}
	}
	return names, true
}
