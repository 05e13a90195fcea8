// The modules in the working folder, and how to run Go in each.

package main

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Project is what the install found, which it saves for the later steps.
type Project struct {
	Folder string
	// The first is the working folder's own, if it has one. A module comes before those below it.
	Modules []*Module
}

type Module struct {
	Folder string
	// The import path of Folder.
	Path string
	// The go.work that uses it, or "off".
	Workspace string
	// The folder of the toolchain that it asks for, if that is not the installed one.
	Toolchain string
	// It could not be installed, and the project's own `go test ./...` would not reach it.
	LeftOut bool
}

// A Manifest is a go.mod or a go.work, as Go itself reads it.
type Manifest struct {
	Module  struct{ Path string }
	Use     []struct{ DiskPath string }
	Require []Version
	Replace []struct{ Old, New Version }
}

type Version struct{ Path, Version string }

var savedProject = filepath.Join(scratch, "project.json")

func openProject() *Project {
	var project Project
	if json.Unmarshal([]byte(read(savedProject)), &project) != nil {
		// The project has an install command of its own.
		return findProject()
	}
	return &project
}

func (project *Project) save() {
	text, err := json.Marshal(project)
	check(err)
	write(savedProject, string(text))
}

func findProject() *Project {
	folder, err := os.Getwd()
	check(err)
	project := &Project{Folder: folder}
	if manifest := nearest(folder, "go.mod"); manifest != "" {
		project.add(folder, manifest)
	}
	walk(folder, func(path string, entry fs.DirEntry) {
		if entry.IsDir() && path != folder && exists(filepath.Join(path, "go.mod")) {
			project.add(path, filepath.Join(path, "go.mod"))
		}
	})
	return project
}

func (project *Project) add(folder, manifest string) {
	top := filepath.Dir(manifest)
	module := &Module{Folder: folder, Workspace: "off"}
	module.Path = readManifest(manifest).Module.Path + strings.TrimPrefix(folder, top)
	if workspace := nearest(top, "go.work"); workspace != "" {
		for _, used := range readManifest(workspace).Use {
			if resolve(workspace, used.DiskPath) == top {
				module.Workspace = workspace
			}
		}
	}
	project.Modules = append(project.Modules, module)
}

// readManifest gives nothing for a faulty file, which the next Go command reports in its own words.
func readManifest(path string) (manifest Manifest) {
	command := exec.Command("go", strings.TrimPrefix(filepath.Ext(path), "."), "edit", "-json", path)
	command.Dir = "/"
	text, _ := capture(command)
	_ = json.Unmarshal([]byte(text), &manifest)
	return manifest
}

// resolve gives the folder that a manifest means by a path.
func resolve(manifest, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(manifest), path)
}

func repository() string {
	folder, _ := os.Getwd()
	return cmp.Or(os.Getenv("TENON_ROOT"), folder)
}

// nearest finds a file in a folder or above it, within the repository.
func nearest(folder, name string) string {
	for root := repository(); isWithin(folder, root); folder = filepath.Dir(folder) {
		if path := filepath.Join(folder, name); exists(path) {
			return path
		}
	}
	return ""
}

// walk visits all that `./...` would, and nested modules too.
func walk(folder string, visit func(path string, entry fs.DirEntry)) {
	check(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		isHidden := name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor" || name == "node_modules"
		if entry.IsDir() && isHidden && path != folder {
			return fs.SkipDir
		}
		visit(path, entry)
		return nil
	}))
}

// main gives the module of the working folder. With none, Go says what is wrong when it is run there.
func (project *Project) main() *Module {
	return project.moduleOf(project.Folder)
}

func (project *Project) moduleOf(path string) *Module {
	innermost := &Module{Folder: project.Folder}
	for _, module := range project.Modules {
		if isWithin(path, module.Folder) {
			innermost = module
		}
	}
	return innermost
}

// tested gives the modules that the project declares, and the others that have tests. Examples and tools often have none.
func (project *Project) tested() []*Module {
	hasTests, hasCode := map[*Module]bool{}, map[*Module]bool{}
	walk(project.Folder, func(path string, _ fs.DirEntry) {
		if strings.HasSuffix(path, ".go") {
			module := project.moduleOf(path)
			hasCode[module] = true
			hasTests[module] = hasTests[module] || strings.HasSuffix(path, "_test.go")
		}
	})
	modules := slices.DeleteFunc(slices.Clone(project.Modules), func(module *Module) bool {
		isBuilt := hasCode[module] && project.reaches(module)
		return module.LeftOut || !hasTests[module] && !isBuilt
	})
	if len(modules) == 0 {
		return []*Module{project.main()}
	}
	return modules
}

// reaches says whether the project declares a module as a part of itself.
func (project *Project) reaches(module *Module) bool {
	return module.Folder == project.Folder || module.Workspace != "off"
}

// relative gives a path from the working folder, which is itself ".".
func (project *Project) relative(path string) string {
	relative, err := filepath.Rel(project.Folder, path)
	check(err)
	return relative
}

func (module *Module) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(module.programs(), "go"), args...)
	command.Dir = module.Folder
	command.Env = append(command.Environ(), "GOWORK="+module.Workspace)
	return command
}

// programs gives the folder of its toolchain's programs, or nothing for those on PATH.
func (module *Module) programs() string {
	if module.Toolchain == "" {
		return ""
	}
	return filepath.Join(module.Toolchain, "bin")
}

func (module *Module) output(args ...string) (string, error) {
	return capture(module.command(args...))
}
