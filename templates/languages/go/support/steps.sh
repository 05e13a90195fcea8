#!/bin/sh
# Runs a step of the driver, which is compiled first if no cache has it.
set -eu
if [ "$1" = install ]; then
  # shellcheck source=settings.sh
  . "$TENON_SUPPORT/settings.sh"
fi
driver=$TENON_SCRATCH/driver
[ -x "$driver" ] || (
  cd "$TENON_SUPPORT/driver"
  kept=$TENON_SHARED/driver-$({ go version && cat ./*.go; } | cksum | cut -d ' ' -f 1)
  if [ ! -x "$kept" ]; then
    if [ "$1" = install ]; then
      export GOCACHE="$TENON_SHARED/standard"
    else
      kept=$driver.own
    fi
    # Others may be doing the same, so the file gets its name only when it is whole.
    new=$(mktemp -d "$kept-XXXXXX")
    GOWORK=off CGO_ENABLED=0 go build -ldflags='-s -w' -o "$new/driver" ./*.go || {
      echo "Go cannot build a program here. Check the toolchain with: tenon doctor" >&2
      exit 69
    }
    mv "$new/driver" "$kept"
    rmdir "$new"
  fi
  ln -sf "$kept" "$driver"
)
exec "$driver" "$@"
