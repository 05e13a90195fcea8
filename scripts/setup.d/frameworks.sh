# shellcheck shell=bash
# The full run tries the SQL tool on real servers, which the tests start for themselves.
if [ -n "${TENON_TEST_FULL:-}" ]; then
  packages mariadb-client-core mariadb-server-core postgresql
fi
