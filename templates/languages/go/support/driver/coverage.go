// Which packages or tests reach each line of the files that Tenon will mutate.

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A suite is a package with tests.
type suite struct {
	folder string
	// It may run the project's code in another process, where nothing counts.
	startsPrograms bool
}

// testWithCoverage runs all tests with counters in the wanted files. It writes what each reached, and runs
// nothing if there is nothing to count.
func (project *Project) testWithCoverage(modules []*Module, wanted []string) (status int, ran bool) {
	profiles, err := os.MkdirTemp(scratch, "profiles-")
	check(err)
	defer os.RemoveAll(profiles)
	var runs []run
	var suites []suite
	sources := map[string]*Source{}
	for _, module := range modules {
		packages, err := module.packages()
		if err != nil {
			return 0, false
		}
		var counted, tested, untested []string
		for _, p := range packages {
			for _, file := range p.GoFiles {
				path := project.relative(filepath.Join(p.Dir, file))
				if p.isInRepository() && p.ForTest == "" && slices.Contains(wanted, path) {
					counted, sources[p.ImportPath+"/"+file] = append(counted, p.ImportPath), parseSource(path)
				}
			}
			if p.isListed() && p.hasTests() {
				tested, suites = append(tested, p.ImportPath), append(suites, suite{p.Dir, startsPrograms(p, packages)})
			} else if p.isListed() {
				untested = append(untested, p.ImportPath)
			}
		}
		if len(counted) == 0 || len(tested) == 0 {
			runs = append(runs, run{module, []string{"./..."}})
			continue
		}
		flags := []string{"-coverpkg=" + strings.Join(sortedSet(counted), ","), fmt.Sprintf(`-exec="%s" measure "%s"`, driver, profiles)}
		runs = append(runs, run{module, append(flags, tested...)})
		// For these, counters would have Go build a tool first, to say that nothing ran.
		if len(untested) > 0 {
			runs = append(runs, run{module, untested})
		}
	}
	if len(sources) == 0 {
		return 0, false
	}
	status = project.runAll(runs)
	project.writeCoverage(profiles, suites, sources)
	return status, true
}

func startsPrograms(tested Package, packages []Package) bool {
	program := slices.IndexFunc(packages, func(p Package) bool { return p.ImportPath == tested.ImportPath+".test" })
	return program < 0 || slices.ContainsFunc(packages, func(p Package) bool {
		return !p.Standard && slices.Contains(p.Imports, "os/exec") && slices.Contains(packages[program].Deps, p.ImportPath)
	})
}

// Lines holds sorted line numbers, by a file's path from the working folder.
type Lines map[string][]int

func (all Lines) add(more Lines) {
	for path, numbers := range more {
		merged := slices.Concat(all[path], numbers)
		slices.Sort(merged)
		all[path] = slices.Compact(merged)
	}
}

func (all Lines) without(others Lines) Lines {
	rest := Lines{}
	for path, numbers := range all {
		rest[path] = slices.DeleteFunc(slices.Clone(numbers), func(number int) bool {
			_, found := slices.BinarySearch(others[path], number)
			return found
		})
	}
	return rest
}

func (all Lines) MarshalJSON() ([]byte, error) {
	ranges := map[string][][2]int{}
	for path, numbers := range all {
		for _, number := range numbers {
			if last := len(ranges[path]) - 1; last >= 0 && ranges[path][last][1] == number-1 {
				ranges[path][last][1] = number
			} else {
				ranges[path] = append(ranges[path], [2]int{number, number})
			}
		}
	}
	return json.Marshal(ranges)
}

// writeCoverage takes the sources by the names that profiles have for them.
func (project *Project) writeCoverage(profiles string, suites []suite, sources map[string]*Source) {
	selects, anywhere := map[string]Lines{}, Lines{}
	var unseen []string
	for _, suite := range suites {
		folder, kept := project.relative(suite.folder), profilesOf(profiles, suite.folder)
		entries, err := os.ReadDir(kept)
		// A TestMain can end without a profile.
		if suite.startsPrograms || err == nil && len(entries) == 0 {
			unseen = append(unseen, "./"+folder)
		}
		alone := Lines{}
		for _, entry := range entries {
			if name := entry.Name(); name != wholePackage {
				reached := readProfile(filepath.Join(kept, name), sources)
				selects[strings.TrimPrefix(folder+"::"+name, ".::")] = reached
				alone.add(reached)
			}
		}
		together := readProfile(filepath.Join(kept, wholePackage), sources)
		selects["./"+folder] = together.without(alone)
		anywhere.add(together)
		anywhere.add(alone)
	}
	for _, name := range unseen {
		selects[name] = anywhere
	}

	code, uncounted := Lines{}, Lines{}
	for _, source := range sources {
		code[source.path], uncounted[source.path] = source.allLines(), source.uncountedLines()
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	for name, reached := range selects {
		check(encoder.Encode(map[string]any{"select": name, "lines": reached.without(uncounted)}))
	}
	if len(unseen) == 0 {
		check(encoder.Encode(map[string]any{"code": code.without(uncounted)}))
	}
	write(filepath.Join(out, "go.coverage"), text.String())
}
