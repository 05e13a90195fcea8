# shellcheck shell=bash
# Gradle, for the tests of Gradle builds. Debian's is too old.
if ! command -v gradle >/dev/null; then
  command -v micromamba >/dev/null || fail "Gradle is not installed." "Install Gradle 8, or install micromamba and this script will fetch it."
  micromamba create --quiet --yes --prefix "${tools:?}/gradle" --channel conda-forge --no-deps 'gradle=8'
  mkdir -p "$tools/bin"
  ln -sf "$tools/gradle/bin/gradle" "$tools/bin"
fi
