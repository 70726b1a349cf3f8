#!/usr/bin/env bash
# Repairs replicas that 2,000 seeds of random drift have stopped, with their source as the oracle.
set -euo pipefail
read -ra servers <<<"${RELAYLENS_TEST_SERVERS:-8.4 mariadb}"
for server in "${servers[@]}"; do
  "build/${RELAYLENS_PRESET:-release}/test-bin/repair_bench" "$server" "${RELAYLENS_SEED:-1}" \
    $((${RELAYLENS_SEEDS:-2000} / ${#servers[@]}))
done
