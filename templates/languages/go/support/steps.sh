#!/bin/sh
# The steps that run with no network. The arguments of `test` are the names of the only tests to run.
set -eu
export GOPROXY=off
step=$1
shift
case $step in
build) exec go test -exec true ./... ;;
lint) exec go vet ./... ;;
load) exec go test -run '^$' ./... ;;
snippet) exec go run ./tenon_snippet ;;
examples) exec go test -count=1 -vet=off -run '^TestTenonExamples$' "$(dirname "$(find . -name tenon_examples_test.go)")" ;;
test)
  only=
  for name; do
    name=${name##*::}
    only="$only|${name%%/*}"
  done
  set -- -json -count=1 -timeout=0
  [ -z "$only" ] || set -- "$@" -run "^(${only#|})\$"
  [ -z "${TENON_FAIL_FAST-}" ] || set -- "$@" -failfast -vet=off
  exec go test "$@" ./... >"$TENON_OUT/report.gotest"
  ;;
run)
  main=$(go list -f '{{if eq .Name "main"}}{{.ImportPath}}{{end}}' ./... | grep -vE '/examples?/' | head -n 1)
  if [ -z "$main" ]; then
    echo "This project has no entry point. Add a package main, or set run in .tenon/project.toml." >&2
    exit 1
  fi
  go build -o "$TENON_SCRATCH/${main##*/}.bin" "$main"
  exec "$TENON_SCRATCH/${main##*/}.bin" "$@"
  ;;
esac
