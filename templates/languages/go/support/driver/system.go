// Processes and files.

package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// check ends the step if there is an error.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// statusOf gives the exit status for a command's result, as a shell would.
func statusOf(err error) int {
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		check(err)
		return 0
	}
	if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return exit.ExitCode()
}

// show runs a command on the driver's own streams.
func show(command *exec.Cmd) int {
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return statusOf(command.Run())
}

// become puts a command in the driver's place, so that it gets signals directly.
func become(command *exec.Cmd) int {
	check(command.Err)
	return statusOf(syscall.Exec(command.Path, command.Args, command.Environ()))
}

// capture gives what a command prints. Its error holds the command's complaint.
func capture(command *exec.Cmd) (string, error) {
	var complaint strings.Builder
	command.Stderr = &complaint
	printed, err := command.Output()
	if err != nil && complaint.Len() > 0 {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSpace(string(printed)), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// read gives a file's text, or none if it is missing.
func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' || c == '\r' })
}

func isWithin(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, folder+"/")
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

func hash(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))[:20]
}
