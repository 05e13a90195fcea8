#!/bin/sh
# The steps that run with no network. They call the compiler and JUnit directly: Maven takes seconds to start.
set -eu
runner=$TENON_SCRATCH/runner
vm() {
  java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Dfile.encoding=UTF-8 "-Djava.io.tmpdir=$TMPDIR" "$@"
}
tenon() { vm -ea -cp "$(cat "$runner/junit")$runner" tenon.Steps "$@"; }
classes=target/classes:$(tr '\n' ':' <"$runner/jars")

step=$1
shift
case $step in
run)
  main=$(tenon main </dev/null)
  exec java -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 "-Djava.io.tmpdir=$TMPDIR" "-Duser.home=$HOME" -cp "${classes%:}" "$main" "$@"
  ;;
snippet)
  tenon compile
  vm -cp "${classes%:}" Snippet.java
  ;;
server)
  echo "tenon-server ready"
  # It ends with this status when a run has left threads behind, which could sway the next one.
  until tenon server; do [ $? = 76 ] || exit; done
  ;;
*) tenon "$step" ;;
esac
