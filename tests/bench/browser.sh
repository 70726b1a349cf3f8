#!/usr/bin/env bash
# Times the Events view on large binlogs. Needs sysbench, and 6 GB in TMPDIR. The window is painted off screen
# unless QT_QPA_PLATFORM says otherwise.
set -euo pipefail
cd "$(dirname "$0")/../.."
QT_QPA_PLATFORM=${QT_QPA_PLATFORM:-offscreen} exec "build/${RELAYLENS_PRESET:-release}/test-bin/browser_bench" "$@"
