# shellcheck shell=bash
# A Docker engine and a registry for the tests to start, and the toolchain of each language pack.
packages docker.io docker-registry chromium curl
command -v javac >/dev/null || packages default-jdk-headless
command -v mvn >/dev/null || packages maven
command -v go >/dev/null || fail "Go is not installed." "Install Go 1.22 or later: https://go.dev/dl"

if ! dotnet --list-sdks 2>/dev/null | grep -q '^[1-9][0-9]\.'; then
  export DOTNET_ROOT=${tools:?}/dotnet/lib/dotnet
  if [ ! -x "$DOTNET_ROOT/dotnet" ]; then
    command -v micromamba >/dev/null || fail "The .NET 10 SDK is not installed." "Install it, or install micromamba and this script will fetch it."
    micromamba create --quiet --yes --prefix "$tools/dotnet" --channel conda-forge 'dotnet-sdk=10'
  fi
fi
