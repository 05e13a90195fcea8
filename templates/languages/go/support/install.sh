#!/bin/sh
# Fetches a module's dependencies and compiles them into the shared cache. None of the project is compiled.
set -eu
own=$GOCACHE
# shellcheck source=settings.sh
. "$TENON_SUPPORT/settings.sh"
export GOCACHE="$TENON_SHARED/build"

# The standard library comes as source, which takes far longer to compile than a project does.
ready=$GOCACHE/ready-$(go env GOVERSION | cksum | cut -d ' ' -f 1)
if [ -z "$(find "$ready" -mtime -1 2>/dev/null)" ]; then
  mkdir "$HOME/seed"
  printf 'package seed\nimport ("testing"; _ "encoding/json"; _ "log")\nfunc TestSeed(*testing.T) {}\n' >"$HOME/seed/seed_test.go"
  (cd "$HOME/seed" && go test seed_test.go >/dev/null)
  touch "$ready"
fi

[ -f go.mod ] || printf 'module project\n\ngo 1.22\n' >go.mod
# Modules that the project replaces, or has in its workspace. The registry's module of the same name is another's.
{
  cat go.mod go.work 2>/dev/null | awk '/=>/ { gsub(/"/, ""); print ($1 == "replace" ? $2 : $1) }'
  [ ! -f go.work ] || go list -m
} >"$HOME/own"
# A requirement that go.sum does not know is new, and may name a package or "latest". Only `go get` resolves those.
tr -d '\r' <go.mod | awk '$1 == "require" && $2 != "(" { print $2, $3 }' >"$HOME/required"
while read -r name version; do
  if ! grep -qsF "$name $version" go.sum && ! grep -qxF "$name" "$HOME/own" && [ ! -d vendor ]; then
    grep -vF "require $name $version" go.mod >"$HOME/go.mod" && cp "$HOME/go.mod" go.mod
    echo "$name/...@$version" >>"$HOME/new"
  fi
done <"$HOME/required"
if [ -f "$HOME/new" ]; then
  xargs go get <"$HOME/new"
  # No code imports them yet, which is all that "indirect" means here.
  awk 'NR == FNR { own[$1]; next } $1 in own || $2 in own { sub(/ \/\/ indirect/, "") } 1' "$HOME/required" go.mod >"$HOME/go.mod"
  cp "$HOME/go.mod" go.mod
fi
if [ ! -d vendor ] && grep -q require go.mod; then
  go mod download
  [ -f go.sum ] || go mod download all
fi
awk '$2 !~ /go.mod$/ { print $1, $2 }' go.sum >"$TENON_OUT/packages" 2>/dev/null || :

# A package that does not compile is for the build to report.
go list -e -deps -test -f '{{if and (not .Error) (not .ForTest) (or .Standard (and .Module (not .Module.Main) (not .Module.Replace)))}}{{.ImportPath}}{{end}}' ./... >"$HOME/used" 2>/dev/null || :
[ ! -s "$HOME/used" ] || [ -d vendor ] || xargs go build <"$HOME/used" 2>/dev/null || :

# Go must be able to write its cache, so each workspace has its own, made of links to the shared one.
rm -rf "$own"
mkdir "$own"
cp -Rs "$GOCACHE"/?? "$own" 2>/dev/null || cp -R "$GOCACHE"/?? "$own" 2>/dev/null || :
