#!/usr/bin/env bash
# A history of 200 replicas with every tier full: charts, jumps in time, reports, start-up, writes and size.
# It needs 2.5 GB in the temporary folder.
# shellcheck source=tests/bench/common.sh
source tests/bench/common.sh

readonly bench=build/${RELAYLENS_PRESET:-release}/test-bin/history_bench history=$scratch/history.db

"$bench" fill "$history"
"$bench" read "$history"
seconds=$(median_seconds 3 relaylens report --history "$history" --from 2026-12-01T23:30Z --to 2026-12-31T23:30Z \
  --output "$scratch/month.html")
awk -v s="$seconds" 'BEGIN { printf "  %-44s %7.2f s    target 2%s\n", "HTML report, 30 days", s, (s > 2 ? ", MISSED" : "") }'
"$bench" write "$history"
