#!/usr/bin/env bash
# Counts the findings on a healthy topology under writes. There should be none.
set -euo pipefail
"build/${RELAYLENS_PRESET:-release}/test-bin/monitor_bench" alarms 10m
