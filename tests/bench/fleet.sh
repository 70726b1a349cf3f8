#!/usr/bin/env bash
# What 500 servers cost, and what very large GTID sets cost. The window opens on $DISPLAY, or off screen.
set -euo pipefail
"build/${RELAYLENS_PRESET:-release}/test-bin/monitor_bench" fleet
"build/${RELAYLENS_PRESET:-release}/test-bin/monitor_bench" gtids
