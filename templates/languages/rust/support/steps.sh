#!/bin/sh
# Runs a step of the driver, which is compiled first if no cache has it.
set -eu
# In Docker, rustup would otherwise try to fetch the toolchain that a project names.
[ -z "${RUST_VERSION-}" ] || export RUSTUP_TOOLCHAIN="$RUST_VERSION"
driver=$TENON_SCRATCH/driver
[ -x "$driver" ] || (
  cd "$TENON_SUPPORT/driver"
  kept=$TENON_SHARED/driver-$(cat ./*.rs | cksum | cut -d ' ' -f 1)
  if [ ! -x "$kept" ]; then
    [ "$1" = install ] || kept=$driver.own
    # Others may be doing the same, so the file gets its name only when it is whole.
    new=$(mktemp -d "$kept-XXXXXX")
    rustc --edition 2021 -C strip=symbols -o "$new/driver" main.rs || {
      echo "Rust cannot build a program here. Check the toolchain and the C linker with: tenon doctor" >&2
      exit 69
    }
    mv "$new/driver" "$kept"
    rmdir "$new"
  fi
  # A copy, since an install may go on with another cache.
  cp "$kept" "$driver"
)
exec "$driver" "$@"
