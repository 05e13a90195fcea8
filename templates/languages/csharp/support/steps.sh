#!/bin/sh
# The steps that run with no network: through MSBuild, or with the package-free runner, through the compiler alone.
set -eu
# shellcheck source=sdk.sh
. "$TENON_SUPPORT/sdk.sh"
app=$TENON_SCRATCH/app
step=$1
shift
if [ ! -e "$TENON_SCRATCH/tools" ]; then
  echo "The project has its own install command, so it needs its own $step command too. Add it to .tenon/project.toml." |
    tee "$TENON_OUT/not-set-up" >&2
  exit 1
fi
is_fallback() { [ -e "$TENON_SCRATCH/fallback" ]; }
if is_fallback; then
  # shellcheck source=fallback.sh
  . "$TENON_SUPPORT/fallback.sh"
fi

# Leaves the product in $app/$name.dll.
build_product() {
  if is_fallback; then compile_product; else name=$(driver product "$app"); fi
}

run_tests() {
  # Each run has a temporary folder of its own, as it would in a new sandbox.
  TENON_TEST_TMP=$(mktemp -d)
  export TENON_TEST_TMP
  if is_fallback; then compile_and_test; else driver "$@"; fi
}

# Removes what a test left in the temporary folder. The compiler's own files there have to stay.
clear_temporary() {
  find "$TMPDIR" -mindepth 1 -maxdepth 1 ! -name .dotnet ! -name 'MSBuild*' ! -name VBCSCompiler ! -type s ! -type p -exec rm -rf {} + || :
}

case $step in
build) if is_fallback; then compile_all; else driver build; fi ;;
lint) if is_fallback; then compile_all -warnaserror; else driver lint; fi ;;
load) build_product ;;
test) run_tests test "$@" ;;
server)
  echo "tenon-server ready"
  export TENON_FAIL_FAST=1
  while read -r chosen; do
    status=0
    run_tests test-listed "$chosen" </dev/null >"$TENON_OUT/output" 2>&1 || status=$?
    clear_temporary
    echo "tenon-server $status"
  done
  ;;
run)
  build_product </dev/null
  [ -z "${PORT-}" ] || export ASPNETCORE_URLS="http://localhost:$PORT"
  exec dotnet "$app/$name.dll" "$@"
  ;;
snippet)
  build_product
  if grep -qs AspNetCore "$app/$name.runtimeconfig.json" "$app/options"; then prepare web; else prepare plain; fi
  cp "$app/runtime.json" "$app/snippet.runtimeconfig.json"
  cp tenon_snippet.csx "$app/snippet.cs"
  csc "@$app/options" "$app/snippet.cs" "-r:$app/$name.dll" "-out:$app/snippet.dll" >&2
  exec dotnet "$app/snippet.dll"
  ;;
esac
