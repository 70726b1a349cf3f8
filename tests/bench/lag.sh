#!/usr/bin/env bash
# The error of our lag and of Seconds_Behind_Source, against a heartbeat row.
set -euo pipefail
"build/${RELAYLENS_PRESET:-release}/test-bin/monitor_bench" lag
