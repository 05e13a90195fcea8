#!/bin/sh
# Fetches a project's crates into a folder of sources, so that later steps need none of the user's settings.
set -eu
project=$PWD own=$CARGO_HOME
export CARGO_HOME="$TENON_SHARED/cargo" CARGO_BUILD_RUSTC_WRAPPER='' CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback
mkdir -p "$own" "$TENON_SHARED/sources"
: >"$own/config.toml"
[ -f Cargo.toml ] || exit 0
# What an install adds to the project stays there, so its temporary files must go.
tidy() {
  rm -rf "$project/.tenon-cargo"
  [ -z "${made_lib-}" ] || rm "$project/src/lib.rs"
  [ -z "${made_src-}" ] || rmdir "$project/src"
}
trap tidy EXIT
# Cargo refuses a package with no code, which a new one is.
if [ ! -f src/main.rs ] && [ ! -f src/lib.rs ]; then
  [ -d src ] || made_src=1
  made_lib=1
  mkdir -p src
  : >src/lib.rs
fi
cat Cargo.lock >"$HOME/before.lock" 2>/dev/null || :
# Of the project's settings, only those that say where a crate comes from: others could name programs to run.
# Cargo reads their relative paths from the folder above the file's own.
mkdir .tenon-cargo
sources_file=$project/.tenon-cargo/sources.toml
cat .cargo/config .cargo/config.toml 2>/dev/null | tr -d '\r' | awk '
  /^ *\[/ { table = $0; gsub(/[][ ]/, "", table); if (table ~ /^(patch|registries)(\.|$)/) print; next }
  table ~ /^patch(\.|$)/ || (table == "" && /^ *patch *[.=]/) || (table ~ /^registries/ && /index *=/ && !/credential/)
' >"$sources_file"
if [ -z "${TENON_OWN_CACHE-}" ] && grep -q = "$sources_file"; then
  exit 75
fi
cd "$HOME"
set -- --config "$sources_file" --manifest-path "$project/Cargo.toml"
cargo fetch "$@"

awk -F '"' '/^name = / { name = $2 } /^version = "/ { version = $2 } /^source = / { print name, version }' \
  "$project/Cargo.lock" >"$TENON_OUT/packages"
[ -s "$TENON_OUT/packages" ] || exit 0

# A crate that was added with no version keeps the one that it got.
awk 'FILENAME == ARGV[1] { if ($1 == "name") known[$3]; next }
  FILENAME == ARGV[2] { sub(/\+.*/, "", $2); got[$1] = $2; next }
  $1 in got && !(("\"" $1 "\"") in known) { sub(/"\*"/, "\"" got[$1] "\"") } 1' \
  before.lock "$TENON_OUT/packages" "$project/Cargo.toml" >pinned.toml
[ "$(cat pinned.toml)" = "$(cat "$project/Cargo.toml")" ] || cp pinned.toml "$project/Cargo.toml"

sources=$TENON_SHARED/sources/$(grep -E '^(source|checksum) = ' "$project/Cargo.lock" | { sha256sum 2>/dev/null || shasum -a 256; } | cut -c 1-20)
if [ ! -f "$sources" ]; then
  # Others may be doing the same. Each makes a whole folder, and then names it in one step.
  folder=$(mktemp -d "$sources-XXXXXX")
  chmod 755 "$folder"
  cargo vendor --respect-source-config "$@" "$folder/crates" >"$folder/config.toml" 2>vendor.log ||
    { cat vendor.log >&2 && exit 1; }
  mv "$folder/config.toml" "$sources"
fi
# Later steps know a registry by its own address, not by the relay's, and by the name that the user gave it.
relay=${TENON_RELAY:-no relay}
{
  cat "$sources"
  awk '/^\[/ { kept = /^\[registries\./ } kept && /^(\[|index *=)/' .cargo/config.toml 2>/dev/null || :
} | sed -E "s|$relay/([a-z]*)/([^/~]*)~|\1://\2:|g; s|$relay/([a-z]*)/|\1://|g" >"$own/config.toml"
