#!/usr/bin/env bash
# Keeps the window open and streaming through the demo's incidents, and fails unless its memory, threads and
# descriptors stay flat. It is painted off screen unless QT_QPA_PLATFORM says otherwise. See docs/faults.md.
set -euo pipefail
# glibc counts what a thread has freed into its own cache as still in use.
export GLIBC_TUNABLES=glibc.malloc.tcache_count=0
DBUS_SESSION_BUS_ADDRESS=disabled: QT_QPA_PLATFORM=${QT_QPA_PLATFORM:-offscreen} \
  "build/${RELAYLENS_PRESET:-release}/test-bin/soak_bench" "${RELAYLENS_SOAK:-30min}"
