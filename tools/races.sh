#!/usr/bin/env bash
# Runs the tests of the engine's and the window's threads under TSan, and fails on any report. Called by `./dev races`.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly tests=(cache causes events_view export_dialog history index monitor record server_book stream views window)
readonly reports=$PWD/build/tsan/reports

cmake --build build/tsan --target "${tests[@]/%/_test}" >&2
rm -rf "$reports"
mkdir "$reports"

# Tests start programs and kill some of them, so a report must not depend on an exit status to be seen.
status=0
TSAN_OPTIONS="log_path='$reports/race' suppressions='$PWD/tools/races.supp' second_deadlock_stack=1" \
  ctest --test-dir build/tsan --output-on-failure --parallel "$(nproc)" \
  --tests-regex "^($(IFS='|' && echo "${tests[*]}"))(_[0-9]+)?$" "$@" || status=$?
if compgen -G "$reports/race.*" >/dev/null; then
  cat "$reports"/race.*
  exit 1
fi
exit $status
