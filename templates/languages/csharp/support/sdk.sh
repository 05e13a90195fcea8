# shellcheck shell=sh
# What the scripts share: the newest SDK, and its compiler without MSBuild.
root=${DOTNET_ROOT:-/usr/share/dotnet}
newest() { printf '%s\n' "$@" | sort -V | tail -n 1; }
sdk=$(newest "$root"/sdk/[0-9]*)
export DOTNET_HOST_PATH="$root/dotnet"

# framework NAME: prints the compiler's options for one of the SDK's reference packs.
framework() {
  pack=$(newest "$root/packs/$1.Ref"/*)
  printf '"-r:%s"\n' "$pack"/ref/*/*.dll
}

# runtime_settings NAME: prints what a program needs beside it to start on that runtime.
runtime_settings() {
  echo "{\"runtimeOptions\": {\"framework\": {\"name\": \"$1\", \"version\": \"$(basename "$(newest "$root/shared/$1"/*)")\"}}}"
}

# prepare web|plain: writes into $app what MSBuild would give the compiler and the runtime.
prepare() {
  mkdir -p "${app:?}"
  runtime=Microsoft.NETCore.App
  usings="System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks"
  framework $runtime >"$app/options"
  if [ "$1" = web ]; then
    runtime=Microsoft.AspNetCore.App
    usings="$usings System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting Microsoft.AspNetCore.Http
      Microsoft.AspNetCore.Routing Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection
      Microsoft.Extensions.Hosting Microsoft.Extensions.Logging"
    framework $runtime >>"$app/options"
  fi
  for using in $usings; do echo "global using $using;"; done >"$app/usings.cs"
  echo "\"$app/usings.cs\" -define:DEBUG;TRACE;NET -unsafe \"-pathmap:$PWD/=./\"" >>"$app/options"
  runtime_settings $runtime >"$app/runtime.json"
}

# The compiler stays running between calls, until the sandbox ends it.
csc() { dotnet "$sdk/Roslyn/bincore/csc.dll" -shared -nologo -noconfig -nostdlib -debug:portable -nullable:enable "$@"; }

driver() { dotnet "$TENON_SCRATCH/tools/TenonDriver.dll" "$@"; }
