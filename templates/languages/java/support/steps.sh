#!/bin/sh
# The steps that run with no network.
set -eu
step=$1
shift
if [ ! -e "$TENON_SCRATCH/driver" ]; then
  [ "$step" != own_test ] || exec sh -c "$1"
  echo "The project has its own install command, so it needs its own $step command too. Add it to .tenon/project.toml." |
    tee "$TENON_OUT/not-set-up" >&2
  exit 1
fi
# The install may have chosen another JDK than the usual one.
JAVA_HOME=$(cat "$TENON_SCRATCH/jdk")
export JAVA_HOME PATH="$JAVA_HOME/bin:$PATH"
# The quick compiler has larger frames, and javac recurses once for each call in a chain.
vm() {
  java -XX:TieredStopAtLevel=1 -Xss8m -XX:+UseSerialGC -XX:-UsePerfData -Dfile.encoding=UTF-8 "-Djava.io.tmpdir=$TMPDIR" "$@"
}
tenon() { vm -ea -cp "$TENON_SCRATCH/driver$(cat "$TENON_SCRATCH/junit" 2>/dev/null || :)" tenon.Steps "$@"; }

case $step in
run)
  tenon main </dev/null >&2
  exec java -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 "-Djava.io.tmpdir=$TMPDIR" "-Duser.home=$HOME" \
    -cp "$(cat "$TENON_SCRATCH/class-path")" "$(cat "$TENON_SCRATCH/main-class")" "$@"
  ;;
snippet)
  tenon compile >&2
  vm -cp "$(cat "$TENON_SCRATCH/class-path")" Snippet.java
  ;;
server)
  echo "tenon-server ready"
  # It ends with this status when a run has left threads behind, which could sway the next one.
  until tenon server; do [ $? = 76 ] || exit; done
  ;;
*) tenon "$step" "$@" ;;
esac
