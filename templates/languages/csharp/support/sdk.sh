# shellcheck shell=sh
# What install.sh and steps.sh share: the project's parts, and the compiler without MSBuild.
root=${DOTNET_ROOT:-/usr/share/dotnet}
newest() { printf '%s\n' "$@" | sort -V | tail -n 1; }
sdk=$(newest "$root"/sdk/[0-9]*)
export DOTNET_HOST_PATH="$root/dotnet"

# found FOLDER PATTERN
found() { find "$1" \( -name bin -o -name obj -o -name '.?*' \) -prune -o -name "$2" -type f -print | sort; }
is_test() { grep -qiE 'Microsoft\.NET\.Test\.Sdk|"xunit|MSTest\.Sdk' "$1"; }
test_projects() { found . '*.csproj' | while read -r path; do ! is_test "$path" || echo "$path"; done; }
product_projects() { found . '*.csproj' | while read -r path; do is_test "$path" || echo "$path"; done; }

# framework NAME: prints the compiler's options for one of the SDK's reference packs.
framework() {
  pack=$(newest "$root/packs/$1.Ref"/*)
  printf '"-r:%s"\n' "$pack"/ref/*/*.dll
}

# The compiler stays running between calls, until the sandbox ends it.
csc() { dotnet "$sdk/Roslyn/bincore/csc.dll" -shared -nologo -noconfig -nostdlib -debug:portable -nullable:enable "$@"; }
