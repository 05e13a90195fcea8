// gofmt and go vet, on the files that a change touched.

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func goFiles(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasSuffix(path, ".go") })
}

func formatFiles(paths []string) int {
	if paths = goFiles(paths); len(paths) == 0 {
		return 0
	}
	gofmt := filepath.Join(openProject().main().programs(), "gofmt")
	if !exists(gofmt) {
		gofmt = "gofmt"
	}
	return show(exec.Command(gofmt, append([]string{"-w"}, paths...)...))
}

// lintFiles writes what vet says of the files' packages, with each path from the working folder.
func lintFiles(paths []string) int {
	project, folders := openProject(), map[*Module][]string{}
	for _, path := range goFiles(paths) {
		folder := filepath.Dir(filepath.Join(project.Folder, path))
		module := project.moduleOf(folder)
		folders[module] = append(folders[module], folder)
	}
	var complaints []string
	for _, module := range project.Modules {
		if len(folders[module]) == 0 {
			continue
		}
		said, err := module.command(append([]string{"vet"}, sortedSet(folders[module])...)...).CombinedOutput()
		known := len(complaints)
		for _, line := range lines(string(said)) {
			if path, rest, found := strings.Cut(strings.TrimPrefix(line, "vet: "), ".go:"); found {
				complaints = append(complaints, project.relative(resolve(filepath.Join(module.Folder, "go.mod"), path))+".go:"+rest)
			}
		}
		if err != nil && len(complaints) == known {
			os.Stderr.Write(said)
			return 1
		}
	}
	write(filepath.Join(out, "complaints"), strings.Join(complaints, "\n"))
	return 0
}
