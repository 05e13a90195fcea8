# shellcheck shell=sh
# Comes before a line of the README, which has no network. Tenon's own tests of a plain project need none of Maven's plugins.
mvn() {
  if [ ! -e "$TENON_SCRATCH/driver/plugins-fetched" ]; then
    echo "It needs Maven's plugins, which could not be fetched." >"$TENON_OUT/needs-tools"
    return 1
  fi
  # Maven refuses a file that it noted as coming from a mirror, and cannot lock files in the cache.
  MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC" command mvn --batch-mode --offline "-Dmaven.repo.local=$TENON_SHARED/repository" \
    -Daether.enhancedLocalRepository.trackingFilename=untracked -Daether.lrm.enhanced.trackingFilename=untracked \
    -Daether.syncContext.named.factory=rwlock-local -Daether.syncContext.named.nameMapper=gav "$@"
}
