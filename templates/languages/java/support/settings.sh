# shellcheck shell=sh
# Puts the user's settings where Maven looks for them, before a project's own install command. Java ignores HOME.
if [ -f "$HOME/settings.xml" ]; then
  mkdir -p "$TENON_SCRATCH/home/.m2"
  sed 's|<localRepository>[^<]*</localRepository>||' "$HOME/settings.xml" >"$TENON_SCRATCH/home/.m2/settings.xml"
  export MAVEN_OPTS="${MAVEN_OPTS-} -Duser.home=$TENON_SCRATCH/home"
fi
