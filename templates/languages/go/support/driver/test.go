// The test step: `go test` in each module, for all tests or the chosen ones.

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A run is one `go test`.
type run struct {
	module *Module
	// Flags, then packages.
	args []string
}

func test(chosen []string) int {
	project := openProject()
	modules := project.affected()
	if wanted := lines(read(filepath.Join(out, "cover"))); len(wanted) > 0 {
		if status, ran := project.testWithCoverage(modules, wanted); ran {
			return status
		}
	}
	if len(chosen) > 0 {
		return project.runAll(project.choose(chosen))
	}
	var runs []run
	for _, module := range modules {
		runs = append(runs, run{module, []string{"./..."}})
	}
	return project.runAll(runs)
}

// affected gives the modules to test, less those that a change cannot reach.
func (project *Project) affected() []*Module {
	members, modules := lines(os.Getenv("TENON_MEMBERS")), project.tested()
	affected := slices.DeleteFunc(slices.Clone(modules), func(module *Module) bool {
		return module.Folder != project.Folder && !slices.Contains(members, project.relative(module.Folder))
	})
	if len(members) == 0 || len(affected) == 0 {
		return modules
	}
	return affected
}

// choose gives the runs for a list of tests ("folder::TestName/case", or "TestName" in the working folder) and
// packages ("./folder"). A subtest brings the whole of its parent.
func (project *Project) choose(chosen []string) (runs []run) {
	whole, partial, names := map[*Module][]string{}, map[*Module][]string{}, map[*Module][]string{}
	for _, choice := range chosen {
		folder, name, hasFolder := strings.Cut(choice, "::")
		if strings.HasPrefix(choice, "./") {
			folder, name = choice, ""
		} else if !hasFolder || !exists(folder) {
			folder, name = ".", choice
		}
		folder = filepath.Join(project.Folder, folder)
		module := project.moduleOf(folder)
		if name == "" {
			whole[module] = append(whole[module], folder)
		} else if holdsTests(folder) {
			name = name[:strings.IndexAny(name+"/", "/ ")]
			partial[module], names[module] = append(partial[module], folder), append(names[module], regexp.QuoteMeta(name))
		}
	}
	for _, module := range project.Modules {
		folders := slices.DeleteFunc(partial[module], func(folder string) bool { return slices.Contains(whole[module], folder) })
		if len(folders) > 0 {
			pattern := "^(" + strings.Join(sortedSet(names[module]), "|") + ")$"
			runs = append(runs, run{module, append([]string{"-run", pattern}, sortedSet(folders)...)})
		}
		if len(whole[module]) > 0 {
			runs = append(runs, run{module, sortedSet(whole[module])})
		}
	}
	if len(runs) == 0 {
		// They are all gone, which only a report can show.
		return []run{{project.tested()[0], []string{"-run", "^$", "./..."}}}
	}
	return runs
}

func holdsTests(folder string) bool {
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), "_test.go") })
}

func (project *Project) runAll(runs []run) (status int) {
	// Tenon has its own time limit.
	flags := []string{"test", "-json", "-count=1", "-timeout=0"}
	failFast := os.Getenv("TENON_FAIL_FAST") != ""
	if failFast {
		flags = append(flags, "-failfast", "-vet=off")
	}
	for _, run := range runs {
		command := run.module.command(slices.Concat(flags, run.args)...)
		status = max(status, project.report(run.module, command, func(string, Event) {}))
		if status != 0 && failFast {
			break
		}
	}
	return status
}
