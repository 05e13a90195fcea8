#!/bin/sh
# Compiles the pack's driver and its package-free runner, once for each cache, and has the driver install the project.
set -eu
# shellcheck source=sdk.sh
. "$TENON_SUPPORT/sdk.sh"
known=$TENON_SHARED/tools-$({ echo "$sdk" && cat "$TENON_SUPPORT"/*/*.cs; } | { sha256sum 2>/dev/null || shasum -a 256; } | cut -c 1-20)
if [ ! -f "$known" ]; then
  # Others may be doing the same. Each makes a whole folder, and then names it in one step.
  mkdir -p "$TENON_SHARED"
  folder=$(mktemp -d "$known-XXXXXX")
  chmod 755 "$folder"
  framework Microsoft.NETCore.App >"$HOME/options"
  csc "@$HOME/options" -debug- -optimize "-out:$folder/TenonDriver.dll" "$TENON_SUPPORT"/driver/*.cs
  csc "@$HOME/options" -debug- -optimize "-out:$folder/TenonRunner.dll" "$TENON_SUPPORT"/runner/*.cs
  runtime_settings Microsoft.NETCore.App >"$folder/TenonDriver.runtimeconfig.json"
  echo "$folder" >"$folder/name"
  mv "$folder/name" "$known"
fi
rm -f "$TENON_SCRATCH/tools" "$TENON_SCRATCH/fallback"
ln -s "$(cat "$known")" "$TENON_SCRATCH/tools"
driver install
