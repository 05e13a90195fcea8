// Compiled dependencies, kept in the cache that projects share. Nothing of a repository goes there.

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// precompile gives build caches that hold what the module imports: the standard library, which comes as source
// and takes far longer to compile than a project does, and one for this set of dependencies. A cache of all
// projects' dependencies would take ever longer to link.
func (module *Module) precompile(packages []Package) []string {
	// A project that Tenon writes is installed before it has code.
	standard := []string{"encoding/json", "log"}
	var fetched, versions, imported []string
	for _, p := range packages {
		if p.isInRepository() && !p.isTestProgram() {
			imported = append(imported, p.Imports...)
		}
	}
	imported = sortedSet(imported)
	for _, p := range packages {
		_, isImported := slices.BinarySearch(imported, p.ImportPath)
		switch {
		case p.Error != nil || p.ForTest != "" || p.isInRepository():
		case p.Standard && !strings.Contains(p.ImportPath, "internal") && !strings.HasPrefix(p.ImportPath, "vendor/"):
			standard = append(standard, p.ImportPath)
		case p.Module != nil:
			// The folder's name holds the version.
			versions = append(versions, p.Dir)
			if isImported && !dependsOnRepository(p, packages) {
				fetched = append(fetched, p.ImportPath)
			}
		}
	}
	toolchain, _ := module.output("env", "GOVERSION", "GOROOT", "CGO_ENABLED")
	caches := []string{module.compileStandard(toolchain, sortedSet(standard))}
	if len(fetched) > 0 {
		cache := filepath.Join(shared, "dependencies", hash(slices.Concat([]string{toolchain}, fetched, versions)...))
		module.compileFetched(cache, caches[0], fetched)
		caches = append(caches, cache)
	}
	return caches
}

func dependsOnRepository(p Package, packages []Package) bool {
	return slices.ContainsFunc(packages, func(other Package) bool {
		return other.isInRepository() && slices.Contains(p.Deps, other.ImportPath)
	})
}

func (module *Module) compileStandard(toolchain string, imports []string) (cache string) {
	cache = filepath.Join(shared, "standard")
	stamps := filepath.Join(cache, "ready-"+hash(toolchain))
	// Go removes what it has not used for five days.
	stale := slices.DeleteFunc(imports, func(name string) bool {
		stamp, err := os.Stat(filepath.Join(stamps, hash(name)))
		return err == nil && time.Since(stamp.ModTime()) < 24*time.Hour
	})
	outside := &Module{Folder: os.Getenv("HOME"), Workspace: "off", Toolchain: module.Toolchain}
	if len(stale) > 0 && outside.compile(cache, stale, "-cover") == nil {
		for _, name := range stale {
			write(filepath.Join(stamps, hash(name)), name)
		}
	}
	return cache
}

func (module *Module) compileFetched(cache, standard string, imports []string) {
	if exists(cache) {
		return
	}
	// Others may be doing the same. Each makes a whole folder, and then names it in one step.
	check(os.MkdirAll(filepath.Dir(cache), 0o755))
	folder, err := os.MkdirTemp(filepath.Dir(cache), "new-")
	check(err)
	defer os.RemoveAll(folder)
	linkCaches(folder, standard)
	// A package that does not compile is for the build to report.
	_ = module.compile(folder, imports)
	for _, entry := range entries(folder) {
		if about, err := os.Lstat(entry); err == nil && about.Mode()&fs.ModeSymlink != 0 {
			check(os.Remove(entry))
		}
	}
	_ = os.Rename(folder, cache)
}

// compile builds a test that imports the packages, and does not run it. Unlike `go build`, that also keeps what
// the vet check of `go test` learns about each.
func (module *Module) compile(cache string, imports []string, flags ...string) error {
	source := "package seed\nimport \"testing\"\n"
	for _, name := range imports {
		source += fmt.Sprintf("import _ %q\n", name)
	}
	seed := filepath.Join(os.Getenv("HOME"), "seed", "seed_test.go")
	write(seed, source+"func TestSeed(*testing.T) {}\n")
	command := module.command(slices.Concat([]string{"test", "-exec", "true"}, flags, []string{seed})...)
	command.Env = append(command.Env, "GOCACHE="+cache)
	return command.Run()
}

// linkCaches fills a cache with links to others. Go must be able to write its cache, so each workspace has its own.
func linkCaches(own string, caches ...string) {
	for _, cache := range caches {
		for _, entry := range entries(cache) {
			link := own + strings.TrimPrefix(entry, cache)
			// A link that is missing costs only time.
			if os.IsNotExist(os.Symlink(entry, link)) && os.MkdirAll(filepath.Dir(link), 0o755) == nil {
				_ = os.Symlink(entry, link)
			}
		}
	}
}

func entries(cache string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(cache), "??/*")
	for _, name := range names {
		paths = append(paths, filepath.Join(cache, name))
	}
	return paths
}
