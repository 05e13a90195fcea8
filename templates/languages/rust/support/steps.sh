#!/bin/sh
# The steps that run with no network.
set -eu
export CARGO_NET_OFFLINE=true
# The test harness writes JSON only if this is set. Naming no real crate leaves the compiler a stable one.
export RUSTC_BOOTSTRAP=tenon_reports_only
# In Docker, rustup would otherwise try to fetch the toolchain that a project names.
[ -z "${RUST_VERSION-}" ] || export RUSTUP_TOOLCHAIN="$RUST_VERSION"
step=$1
shift
case $step in
build) exec cargo test --quiet --workspace --no-run ;;
load) exec cargo build --quiet --workspace ;;
run) exec cargo run --quiet -- "$@" ;;
snippet) exec cargo run --quiet --example tenon_snippet ;;
examples)
  # Cargo refuses --lib where there is no library.
  set -- --bins
  ! find . -name lib.rs | grep -q . || set -- --bins --lib
  exec cargo test --quiet --workspace "$@" tenon_examples::
  ;;
lint)
  cargo clippy --version >/dev/null 2>&1 || exec cargo check --quiet --workspace --all-targets
  exec cargo clippy --quiet --workspace --all-targets -- -D warnings
  ;;
test)
  if ! cargo test --quiet --workspace --no-run 2>"$TMPDIR/build.log"; then
    cat "$TMPDIR/build.log" >&2
    : >"$TENON_OUT/build-failed"
    exit 1
  fi
  set -- --no-fail-fast
  [ -z "${TENON_FAIL_FAST-}" ] || set --
  exec cargo test --workspace "$@" -- -Z unstable-options --format json >"$TENON_OUT/report.libtest" 2>&1
  ;;
esac
