// From Go's counted blocks to lines. The blocks alone would mislead: the condition of a `case` lies outside its
// block, and so do the arguments that follow a function literal.

package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

type place struct{ line, column int }

func (a place) compare(b place) int {
	return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column))
}

type Source struct {
	path       string
	statements []*statement
	// Lines with code that is in no statement, such as a package's constants.
	outside []int
	// A profile has named the file. If none has, no test program holds it.
	profiled bool
}

type statement struct {
	start place
	// Its own lines, without those of the statements in it.
	lines   []int
	counted bool
}

func parseSource(path string) *Source {
	source, files := &Source{path: path}, token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
	// A line directive gives the blocks the places of another file.
	if err != nil || strings.Contains(read(path), "//line ") {
		return source
	}
	starts := map[ast.Node]bool{}
	var visit func(top ast.Node, lines *[]int)
	visit = func(top ast.Node, lines *[]int) {
		ast.Inspect(top, func(node ast.Node) bool {
			if starts[node] && node != top {
				start := files.Position(node.Pos())
				inner := &statement{start: place{start.Line, start.Column}}
				source.statements = append(source.statements, inner)
				visit(node, &inner.lines)
				return false
			}
			for _, inner := range statementsIn(node) {
				starts[inner] = true
			}
			switch node.(type) {
			case nil, *ast.BlockStmt, *ast.CommentGroup:
			case ast.Expr:
				*lines = append(*lines, files.Position(node.Pos()).Line, files.Position(node.End()).Line)
			default:
				*lines = append(*lines, files.Position(node.Pos()).Line)
			}
			return true
		})
	}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); !ok {
			visit(declaration, &source.outside)
		} else if function.Body != nil {
			visit(function.Body, &source.outside)
		}
	}
	return source
}

// statementsIn gives the statements that a node runs in turn. A clause belongs to its switch, which evaluates it.
func statementsIn(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	case *ast.BlockStmt:
		return slices.DeleteFunc(slices.Clone(node.List), func(inner ast.Stmt) bool {
			switch inner.(type) {
			case *ast.CaseClause, *ast.CommClause:
				return true
			}
			return false
		})
	}
	return nil
}

// readProfile gives the lines that ran, and marks the statements that have a counter.
func readProfile(path string, sources map[string]*Source) Lines {
	ran := Lines{}
	for _, line := range lines(read(path)) {
		colon := max(strings.LastIndex(line, ":"), 0)
		source := sources[line[:colon]]
		var from, to place
		var size, count int
		_, err := fmt.Sscanf(line[colon:], ":%d.%d,%d.%d %d %d", &from.line, &from.column, &to.line, &to.column, &size, &count)
		if source == nil || err != nil {
			continue
		}
		source.profiled = true
		first, _ := slices.BinarySearchFunc(source.statements, from, func(s *statement, at place) int { return s.start.compare(at) })
		for _, inner := range source.statements[first:] {
			if inner.start.compare(to) >= 0 {
				break
			}
			inner.counted = true
			if count > 0 {
				ran[source.path] = append(ran[source.path], inner.lines...)
			}
		}
	}
	sorted := Lines{}
	sorted.add(ran)
	return sorted
}

func (source *Source) allLines() []int {
	return source.linesOf(func(*statement) bool { return true })
}

// uncountedLines gives the lines that may have run unseen.
func (source *Source) uncountedLines() []int {
	return source.linesOf(func(inner *statement) bool { return source.profiled && !inner.counted })
}

// linesOf gives the lines of some statements, and those outside all.
func (source *Source) linesOf(wanted func(*statement) bool) []int {
	numbers := slices.Clone(source.outside)
	for _, inner := range source.statements {
		if wanted(inner) {
			numbers = append(numbers, inner.lines...)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
