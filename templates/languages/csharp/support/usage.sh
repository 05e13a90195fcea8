# shellcheck shell=sh
# Comes before a line of the README, which has no network. What the install restored stays as it is.
dotnet() {
  verb=$1
  shift
  if [ ! -e "$TENON_SCRATCH/fallback" ]; then
    set -- --no-restore "$@"
  elif [ "$verb" = test ]; then
    echo "It needs xUnit, which could not be fetched from NuGet." >"$TENON_OUT/not-set-up"
    return 1
  fi
  # A program with no packages needs no source, and the shared cache is closed to writing here.
  RestoreSources=$TMPDIR command dotnet "$verb" --disable-build-servers "$@"
}
