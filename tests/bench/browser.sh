#!/usr/bin/env bash
# Times the Events view on large binlogs. Needs sysbench, and 6 GB in TMPDIR. The window is painted off screen
# unless QT_QPA_PLATFORM says otherwise.
set -euo pipefail
cd "$(dirname "$0")/../.."
export QT_QPA_PLATFORM=${QT_QPA_PLATFORM:-offscreen}
# Each part has a process of its own, or it would take the memory that the one before has freed.
for part in sysbench many huge stream; do
  "build/${RELAYLENS_PRESET:-release}/test-bin/browser_bench" $part
done
