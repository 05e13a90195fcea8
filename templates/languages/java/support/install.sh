#!/bin/sh
# Has Maven work out the class path, which is all that later steps need from it. No plugin of the project runs.
set -eu
repository=$TENON_SHARED/repository
if [ ! -f pom.xml ] && { [ -f build.gradle ] || [ -f build.gradle.kts ]; } || grep -qs '<module>' pom.xml; then
  echo "Tenon's own commands need one Maven module. For Gradle or several modules, set install and test in .tenon/project.toml." >&2
  exit 1
fi
# On one line, and without comments.
cat pom.xml 2>/dev/null | tr '\r\n' '  ' | sed 's/<!--/\
&/g; s/-->/&\
/g' | grep -v '^<!--' | tr -d '\n' >"$HOME/flat.xml" || :
places=$(grep -oE '<(relativePath>|systemPath>|url> *file:)[^<]*[^< ]' "$HOME/flat.xml" | grep -vF '{java.home}' || :)
# An extension is code that Maven runs, and a repository or a folder could put anything under a well-known name.
if [ -z "${TENON_OWN_CACHE-}" ] && { [ -n "$places" ] || grep -qE '<(extensions?|repository|pluginRepository)[ >]' "$HOME/flat.xml"; }; then
  exit 75
fi
# Maven goes on to the registry when one of these is not there. The repositories that it publishes to need not be.
sed 's|<distributionManagement>.*</distributionManagement>||' "$HOME/flat.xml" | grep -oE '<(relativePath>|systemPath>|url> *file:)[^<]*[^< ]' |
  sed -E 's/^<[a-zA-Z]*> *//; s#^(file:/*)?\$\{(project\.basedir|project\.baseUri|basedir|maven\.multiModuleProjectDirectory)\}/?#./#; s#^file:(//)?##' |
  while read -r place; do
    case $place in
    *\$\{*) ;;
    .. | ../* | ./../* | /*)
      [ ! -e "$place" ] || continue
      echo "pom.xml needs $place, which is outside the folder that Tenon was given. Put it inside that folder." >&2
      exit 69
      ;;
    *)
      [ ! -e "$place" ] || continue
      echo "pom.xml needs $place, which is not among the project's files. Check the path, and .gitignore." >&2
      exit 1
      ;;
    esac
  done
# Maven would run what the project's .mvn folder names. The next step has that folder again.
rm -rf .mvn
pom=$HOME/pom.xml
[ -z "$places" ] || pom=$PWD/pom.xml
cat pom.xml >"$HOME/pom.xml" 2>/dev/null || :
cd "$HOME"

# resolve POM: prints its jars, one a line.
resolve() {
  set -- --file "$1"
  [ ! -f settings.xml ] || set -- "$@" --settings settings.xml
  [ ! -f global-settings.xml ] || set -- "$@" --global-settings global-settings.xml
  MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS-}" mvn --batch-mode --quiet --update-snapshots "$@" "-Dmaven.repo.local=$repository" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath "-Dmdep.outputFile=$HOME/resolved" >&2
  tr ':' '\n' <resolved | grep . || :
}
version_of() { sed -n "s|.*/$1/\([^/]*\)/[^/]*\$|\1|p" jars | head -n 1; }
needs() {
  [ -n "$(version_of "$2")" ] ||
    echo "<dependency><groupId>org.junit.$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"
}

# Projects that differ only in name and description share the answer.
key=$({
  awk '/^ *<(description|exec.mainClass)>[^<]*<[^<]*$/ || (/^  <artifactId>[^<]*<[^<]*$/ && !named++) { next } 1' pom.xml
  cat "$TENON_SUPPORT"/* "$(dirname "$(command -v javac)")/../release" 2>/dev/null || :
} | { sha256sum 2>/dev/null || shasum -a 256; } | cut -c 1-20)
known=$TENON_SHARED/runners/$key
if [ ! -f "$known" ]; then
  : >jars
  [ ! -s pom.xml ] || resolve "$pom" >jars
  # Surefire adds these to a project that lacks them.
  platform=$(version_of junit-platform-commons) jupiter=$(version_of junit-jupiter-api)
  lacking=$(
    needs platform junit-platform-launcher "${platform:-1.11.4}"
    [ -n "$jupiter" ] || needs jupiter junit-jupiter 5.11.4
    needs jupiter junit-jupiter-engine "${jupiter:-5.11.4}"
    [ -z "$(version_of junit/junit)" ] || needs vintage junit-vintage-engine "${jupiter:-5.11.4}"
  )
  if [ -n "$lacking" ]; then
    echo "<project><modelVersion>4.0.0</modelVersion><groupId>local</groupId><artifactId>runner</artifactId><version>1</version>
      <dependencies>$lacking</dependencies></project>" >runner.xml
    resolve runner.xml >>jars
  fi
  # Others may be doing the same. Each makes a whole folder, and then names it in one step.
  mkdir -p "$TENON_SHARED/runners"
  folder=$(mktemp -d "$known-XXXXXX")
  chmod 755 "$folder"
  awk '!seen[$0]++' jars >"$folder/jars"
  grep -E '/(junit|opentest4j|apiguardian|hamcrest)/' "$folder/jars" | tr '\n' ':' >"$folder/junit"
  javac -J-XX:TieredStopAtLevel=1 -proc:none -cp "$(cat "$folder/junit")" -d "$folder" "$TENON_SUPPORT"/*.java
  echo "$folder" >"$folder/name"
  mv "$folder/name" "$known"
fi
rm -f "$TENON_SCRATCH/runner"
ln -s "$(cat "$known")" "$TENON_SCRATCH/runner"
awk -F / '{ print $(NF - 2), $(NF - 1) }' "$TENON_SCRATCH/runner/jars" >"$TENON_OUT/packages"
