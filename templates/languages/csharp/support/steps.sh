#!/bin/sh
# The steps that run with no network: through MSBuild, or with the package-free runner, through the compiler alone.
set -eu
# shellcheck source=sdk.sh
. "$TENON_SUPPORT/sdk.sh"
app=$TENON_SCRATCH/app
products=$(product_projects) tests=$(test_projects)
each() { list=$1 && shift && echo "$list" | while read -r path; do [ -z "$path" ] || "$@" "$path" || exit; done; }
has() { each "$products" cat | grep -qE "$1"; }
if_program() { grep -lE 'Exe</OutputType>|Sdk\.Web' "$1" || :; }
main=$(each "$products" if_program | head -n 1)
name=$(basename "${main:-$(echo "${products:-Product}" | head -n 1)}" .csproj)
test_name=$(basename "$(echo "${tests:-Tests}" | head -n 1)" .csproj)

# Writes what MSBuild would give the compiler and the runtime.
prepare() {
  mkdir -p "$app"
  runtime=Microsoft.NETCore.App
  usings="System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks"
  framework $runtime >"$app/options"
  if has 'Sdk\.Web|Microsoft\.AspNetCore\.App'; then
    runtime=Microsoft.AspNetCore.App
    usings="$usings System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting Microsoft.AspNetCore.Http
      Microsoft.AspNetCore.Routing Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection
      Microsoft.Extensions.Hosting Microsoft.Extensions.Logging"
    framework $runtime >>"$app/options"
  fi
  for using in $usings; do echo "global using $using;"; done >"$app/usings.cs"
  echo "\"$app/usings.cs\" -define:DEBUG;TRACE;NET -unsafe \"-pathmap:$PWD/=./\"" >>"$app/options"
  version=$(basename "$(newest "$root/shared/$runtime"/*)")
  for program in "$name" TenonRunner snippet; do
    echo "{\"runtimeOptions\": {\"framework\": {\"name\": \"$runtime\", \"version\": \"$version\"}}}" >"$app/$program.runtimeconfig.json"
  done
}

sources_of() { found "$(dirname "$1")" '*.cs'; }
test_sources() { if [ -n "$tests" ]; then each "$tests" sources_of; else found . '*Tests.cs'; fi; }
msbuild() { dotnet build --no-restore --verbosity quiet -consoleLoggerParameters:NoSummary "$@" >&2; }

build_product() {
  if [ ! -e "$TENON_SCRATCH/fallback" ]; then
    each "$products" msbuild --output "$app" "$@"
    return
  fi
  prepare
  test_sources >"$app/tests"
  each "${products:-./loose}" sources_of | grep -vxFf "$app/tests" | sed 's/.*/"&"/' >"$app/sources"
  : >"$app/friend.cs"
  ! has InternalsVisibleTo || echo "[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"$test_name\")]" >"$app/friend.cs"
  kind=library
  if grep -q '/Program\.cs"' "$app/sources" || has '<OutputType>Exe'; then kind=exe; fi
  # Source generators slow every build, so they are loaded only for code that asks for one.
  if xargs grep -qsE 'GeneratedRegex|JsonSerializable' /dev/null <"$app/sources"; then
    printf '"-analyzer:%s"\n' "$(newest "$root/packs/Microsoft.NETCore.App.Ref"/*)"/analyzers/dotnet/cs/*.dll >>"$app/sources"
  fi
  csc "@$app/options" "@$app/sources" "$app/friend.cs" -target:$kind "-out:$app/$name.dll" "$@" >&2
}

build_all() {
  if [ ! -e "$TENON_SCRATCH/fallback" ]; then
    each "$tests
$products" msbuild "$@"
    return
  fi
  build_product "$@" || return
  cp "$TENON_SCRATCH/fallback" "$app/TenonRunner.dll"
  echo "global using Xunit;" >"$app/xunit.cs"
  sed 's/.*/"&"/' "$app/tests" >"$app/sources"
  csc "@$app/options" "@$app/sources" "$app/xunit.cs" "-r:$app/$name.dll" "-r:$app/TenonRunner.dll" -target:library "-out:$app/$test_name.dll" "$@" >&2
}

run_tests() {
  if ! build_all; then
    : >"$TENON_OUT/build-failed"
    return 1
  fi
  # Each run has a temporary folder of its own, as it would in a new sandbox.
  temporary=$(mktemp -d)
  # The compiler's own files there have to stay. What a test adds by its full path must not.
  find "$TMPDIR" -mindepth 1 -maxdepth 1 ! -path "$temporary" >"$TENON_SCRATCH/temporary"
  trap 'find "$TMPDIR" -mindepth 1 -maxdepth 1 | grep -vxFf "$TENON_SCRATCH/temporary" | tr "\n" "\0" | xargs -0 rm -rf || :' EXIT
  if [ -e "$TENON_SCRATCH/fallback" ]; then
    TMPDIR=$temporary dotnet "$app/TenonRunner.dll" "$app/$test_name.dll"
  else
    echo "$tests" | {
      status=0
      while read -r path; do
        [ -z "$path" ] || TMPDIR=$temporary dotnet test "$path" --no-build --logger trx --results-directory "$TENON_OUT" </dev/null || status=1
      done
      exit $status
    }
  fi
}

step=$1
shift
case $step in
build) build_all ;;
load) build_product ;;
lint) build_all -warnaserror ;;
test) run_tests ;;
server)
  echo "tenon-server ready"
  while read -r _; do
    status=0
    TENON_FAIL_FAST=1 sh "$0" test </dev/null >"$TENON_OUT/output" 2>&1 || status=$?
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
  prepare
  cp tenon_snippet.csx "$app/snippet.cs"
  csc "@$app/options" "$app/snippet.cs" "-r:$app/$name.dll" "-out:$app/snippet.dll" >&2
  exec dotnet "$app/snippet.dll"
  ;;
esac
