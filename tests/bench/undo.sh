#!/usr/bin/env bash
# Undoes 2,000 seeded mistakes, 400 on each server, and compares each result with a server that never made it.
# RELAYLENS_TEST_SERVERS picks the servers, RELAYLENS_SEED the first seed, and RELAYLENS_SEEDS how many each runs.
# A seed that fails, or runs alone, prints all that it did.
set -euo pipefail
# shellcheck source=tools/environment.sh
source tools/environment.sh

export RELAYLENS_TEST_SERVERS=${RELAYLENS_TEST_SERVERS:-5.7 8.0 8.4 9.6 mariadb}
for server in ${RELAYLENS_TEST_SERVERS//,/ }; do link_server "$server"; done
"build/${RELAYLENS_PRESET:-release}/test-bin/undo_bench" "${RELAYLENS_SEED:-1}" "${RELAYLENS_SEEDS:-400}"
