#!/usr/bin/env bash
# Takes docs/images/*.png from the demo. It needs no display, and about two minutes.
set -euo pipefail
cd "$(dirname "$0")/.."

./dev build take-screenshots
mkdir -p docs/images
DBUS_SESSION_BUS_ADDRESS=disabled: QT_QPA_PLATFORM=offscreen QT_SCALE_FACTOR=1.5 \
  ./dev run build/release/test-bin/take-screenshots docs/images
