# shellcheck shell=sh
# Builds and tests a project of the scaffold's shape with the compiler alone, on the package-free runner.
# found FOLDER PATTERN
found() { find "$1" \( -name bin -o -name obj -o -name '.?*' \) -prune -o -name "$2" -type f -print | sort; }
# The install wrote these two lines. Each is empty for code with no project file.
{ read -r product && read -r tests; } <"$TENON_SCRATCH/fallback"
name=$(basename "${product:-Product}" .csproj)
test_name=$(basename "${tests:-Tests}" .csproj)
has() { grep -qsE "$1" "${product:-/dev/null}"; }

compile_product() {
  if has 'Sdk\.Web|Microsoft\.AspNetCore\.App'; then prepare web; else prepare plain; fi
  cp "${app:?}/runtime.json" "$app/$name.runtimeconfig.json"
  if [ -n "$tests" ]; then found "$(dirname "$tests")" '*.cs'; else found . '*Tests.cs'; fi >"$app/tests"
  found "$(dirname "${product:-./loose}")" '*.cs' | grep -vxFf "$app/tests" | sed 's/.*/"&"/' >"$app/sources"
  : >"$app/friend.cs"
  ! has InternalsVisibleTo || echo "[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"$test_name\")]" >"$app/friend.cs"
  kind=library
  if grep -q '/Program\.cs"' "$app/sources" || has '<OutputType>Exe'; then kind=exe; fi
  # Source generators slow every build, so they are loaded only for code that asks for one.
  if xargs grep -qsE 'GeneratedRegex|JsonSerializable' /dev/null <"$app/sources"; then
    printf '"-analyzer:%s"\n' "$(newest "${root:?}/packs/Microsoft.NETCore.App.Ref"/*)"/analyzers/dotnet/cs/*.dll >>"$app/sources"
  fi
  csc "@$app/options" "@$app/sources" "$app/friend.cs" -target:$kind "-out:$app/$name.dll" "$@" >&2
}

# shellcheck disable=SC2120 # The lint step passes options.
compile_all() {
  compile_product "$@" || return
  cp "$TENON_SCRATCH/tools/TenonRunner.dll" "$app/TenonRunner.dll"
  cp "$app/runtime.json" "$app/TenonRunner.runtimeconfig.json"
  echo "global using Xunit;" >"$app/xunit.cs"
  sed 's/.*/"&"/' "$app/tests" >"$app/sources"
  csc "@$app/options" "@$app/sources" "$app/xunit.cs" "-r:$app/$name.dll" "-r:$app/TenonRunner.dll" -target:library "-out:$app/$test_name.dll" "$@" >&2
}

compile_and_test() {
  if ! compile_all; then
    : >"$TENON_OUT/build-failed"
    return 1
  fi
  TMPDIR=$TENON_TEST_TMP dotnet "$app/TenonRunner.dll" "$app/$test_name.dll"
}
