// The install: fetches toolchains and modules. No code of the project or of a dependency runs.

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// notSetUp is an error for which the project is not to blame. It ends with the next step.
type notSetUp string

func (cause notSetUp) Error() string { return string(cause) }

func install() int {
	if here, _ := os.Getwd(); nearest(here, "go.mod") == "" && nearest(here, "go.work") == "" {
		write("go.mod", "module project\n\ngo 1.22\n")
	}
	check(resolveNewRequirements())
	project := findProject()
	var notes, versions, caches []string
	for _, module := range project.tested() {
		note, err := module.chooseToolchain()
		var packages []Package
		if err == nil {
			packages, err = module.fetch(!project.reaches(module))
		}
		switch {
		case err == nil:
			caches = append(caches, module.precompile(packages)...)
			versions = append(versions, module.versions()...)
			notes = append(notes, note)
		case !project.reaches(module):
			module.LeftOut = true
			cause := strings.Join(strings.Fields(err.Error()), " ")
			notes = append(notes, fmt.Sprintf("The module in %s is not tested: %s", project.relative(module.Folder), cause))
		case errors.As(err, new(notSetUp)):
			fmt.Fprintln(os.Stderr, err)
			return statusNotSetUp
		default:
			check(err)
		}
	}
	linkCaches(os.Getenv("GOCACHE"), sortedSet(caches)...)
	write(filepath.Join(out, "packages"), strings.Join(sortedSet(versions), "\n"))
	write(filepath.Join(out, "notes"), strings.Join(sortedSet(notes), "\n"))
	project.save()
	return 0
}

// chooseToolchain has Go fetch the version that a `go` or `toolchain` line asks for, if it is newer.
func (module *Module) chooseToolchain() (note string, err error) {
	installed, err := module.output("env", "GOROOT")
	if err != nil {
		return "", err
	}
	command := module.command("env", "GOROOT")
	command.Env = append(command.Env, "GOTOOLCHAIN=auto")
	wanted, fetchError := capture(command)
	if fetchError == nil {
		if wanted != installed {
			module.Toolchain = wanted
		}
		return "", nil
	}
	if _, err := module.output("list", "-m"); err != nil && strings.Contains(err.Error(), "requires go") {
		return "", notSetUp(fmt.Sprintf("%v\n%v\nInstall that version of Go, and put it first on PATH.", fetchError, err))
	}
	return "The toolchain that the project prefers could not be fetched, so the installed Go is used.", nil
}

// fetch downloads what the module needs. A package that does not load is for the build to report, unless `strict`.
func (module *Module) fetch(strict bool) ([]Package, error) {
	defer preserve(module.manifests())()
	packages, err := module.packages()
	for _, p := range packages {
		if err == nil && p.Error != nil && (strict || p.couldNotBeFetched()) {
			err = errors.New(p.Error.Err)
		}
	}
	if err != nil {
		return nil, module.blame(err)
	}
	if !module.isVendored() {
		// An edit may import more of what is required. If that cannot be had, the build says so then.
		_, _ = module.output("mod", "download")
	}
	return packages, nil
}

// couldNotBeFetched tells a download that failed from a fault in the code's imports.
func (p Package) couldNotBeFetched() bool {
	for _, sign := range []string{"://", "replacement directory", "requires go", "verifying "} {
		if p.Dir == "" && strings.Contains(p.Error.Err, sign) {
			return true
		}
	}
	return false
}

// blame says so if an error comes from what the sandbox lacks.
func (module *Module) blame(err error) error {
	if strings.Contains(err.Error(), "requires go") {
		return notSetUp(fmt.Sprintf("%v\nInstall that version of Go, and put it first on PATH.", err))
	}
	for _, path := range []string{nearest(module.Folder, "go.mod"), module.Workspace} {
		manifest := readManifest(path)
		var folders []string
		for _, used := range manifest.Use {
			folders = append(folders, used.DiskPath)
		}
		for _, replaced := range manifest.Replace {
			if replaced.New.Version == "" {
				folders = append(folders, replaced.New.Path)
			}
		}
		for _, folder := range folders {
			if !isWithin(resolve(path, folder), repository()) {
				return notSetUp(fmt.Sprintf(
					"%s needs %s, which is outside the repository. Move it inside, or require a published version.",
					filepath.Base(path), folder))
			}
		}
	}
	return err
}

// manifests gives the files that Go may write to while it downloads.
func (module *Module) manifests() (paths []string) {
	if manifest := nearest(module.Folder, "go.mod"); manifest != "" {
		paths = append(paths, manifest, resolve(manifest, "go.sum"))
	}
	if filepath.IsAbs(module.Workspace) {
		paths = append(paths, module.Workspace)
	}
	return paths
}

// preserve gives a function that puts files back as they are now.
func preserve(paths []string) (restore func()) {
	texts := map[string]string{}
	for _, path := range paths {
		if exists(path) {
			texts[path] = read(path)
		}
	}
	return func() {
		for _, path := range paths {
			if text, existed := texts[path]; !existed {
				os.Remove(path)
			} else if read(path) != text {
				write(path, text)
			}
		}
	}
}

func (module *Module) isVendored() bool {
	manifest := module.Workspace
	if !filepath.IsAbs(manifest) {
		manifest = nearest(module.Folder, "go.mod")
	}
	return exists(resolve(manifest, "vendor/modules.txt"))
}

// versions gives each module whose code go.sum vouches for, as "name version".
func (module *Module) versions() (versions []string) {
	for _, line := range lines(read(resolve(nearest(module.Folder, "go.mod"), "go.sum"))) {
		if words := strings.Fields(line); len(words) == 3 && !strings.HasSuffix(words[1], "/go.mod") {
			versions = append(versions, words[0]+" "+words[1])
		}
	}
	return versions
}
