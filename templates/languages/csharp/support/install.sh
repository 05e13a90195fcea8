#!/bin/sh
# Restores a project's packages. If xUnit's are the only ones and cannot be had, a runner that needs none stands in.
set -eu
# shellcheck source=sdk.sh
. "$TENON_SUPPORT/sdk.sh"
rm -f "$TENON_SCRATCH/fallback"
settings=$(for pattern in '*.csproj' '*.props' '*.targets' '[Nn]u[Gg]et.[Cc]onfig'; do found . "$pattern"; done | while read -r path; do cat "$path"; done)
# Restoring evaluates the project's files, and these let them run code or choose where a package comes from.
if [ -z "${TENON_OWN_CACHE-}" ] && echo "$settings" | grep -qiE '<(Target |UsingTask|Import |Sdk |Restore|add )|\$\(\[|Sdk="[^"]*/'; then
  exit 75
fi

restore() {
  { test_projects && product_projects; } | while read -r path; do
    NUGET_ENHANCED_MAX_NETWORK_TRY_COUNT=2 dotnet restore "$path" --verbosity quiet --disable-build-servers || exit
  done
}
list_packages() {
  find . -name project.assets.json -exec sed -n 's|^ *"\([^"/]*\)/\([0-9][^"/]*\)": {.*|\1 \2|p' {} + | sort -u >"$TENON_OUT/packages"
}
digest() { { sha256sum 2>/dev/null || shasum -a 256; } | cut -c 1-20; }

packages=$(echo "$settings" | grep -oE '<PackageReference [^>]*' || :)
if echo "$packages" | grep -qivE '^$|Include="(Microsoft\.NET\.Test\.Sdk|xunit|xunit\.runner\.visualstudio|coverlet\.collector)"'; then
  restore && list_packages
  exit
fi
# Finding that NuGet is out of reach takes seconds, so that is remembered for a while.
refused=$TENON_SHARED/refused-$({ echo "$packages" "${RestoreSources-}" "${HTTPS_PROXY-}" && cat "$HOME/.nuget/NuGet/NuGet.Config" 2>/dev/null; } | digest)
if [ -z "$(find "$refused" -mmin -15 2>/dev/null)" ] && [ -n "$(found . '*.csproj')" ]; then
  if restore >"$HOME/restore.log" 2>&1; then
    list_packages
    exit
  elif ! grep -qE 'NU(1100|1101|1301|1302)' "$HOME/restore.log"; then
    cat "$HOME/restore.log" >&2
    exit 1
  fi
  touch "$refused"
fi

runner=$TENON_SHARED/runner-$({ echo "$sdk" && cat "$TENON_SUPPORT"/*.cs; } | digest).dll
if [ ! -f "$runner" ]; then
  framework Microsoft.NETCore.App >"$HOME/options"
  csc "@$HOME/options" -debug- -optimize "-out:$HOME/TenonRunner.dll" "$TENON_SUPPORT"/*.cs
  part=$(mktemp "$runner-XXXXXX")
  cp "$HOME/TenonRunner.dll" "$part"
  chmod 644 "$part"
  mv "$part" "$runner"
fi
ln -s "$runner" "$TENON_SCRATCH/fallback"
echo "xUnit could not be fetched from NuGet, so the tests run on Tenon's package-free runner, which has xUnit's usual attributes and assertions." >"$TENON_OUT/notes"
