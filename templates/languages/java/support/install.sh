#!/bin/sh
# Compiles the pack's driver, once for each cache, and has it install the project.
set -eu
key=$(cat "$TENON_SUPPORT"/*/* "$(dirname "$(command -v javac)")/../release" 2>/dev/null | { sha256sum 2>/dev/null || shasum -a 256; } | cut -c 1-20)
known=$TENON_SHARED/drivers/$key
if [ ! -f "$known" ]; then
  # Others may be doing the same. Each makes a whole folder, and then names it in one step.
  mkdir -p "$TENON_SHARED/drivers"
  folder=$(mktemp -d "$known-XXXXXX")
  chmod 755 "$folder"
  javac -J-XX:TieredStopAtLevel=1 -proc:none -XDstringConcat=inline -d "$folder" "$TENON_SUPPORT"/driver/*.java
  echo "$folder" >"$folder/name"
  mv "$folder/name" "$known"
fi
rm -f "$TENON_SCRATCH/driver"
ln -s "$(cat "$known")" "$TENON_SCRATCH/driver"
exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Dfile.encoding=UTF-8 -cp "$TENON_SCRATCH/driver" tenon.Install
