#!/usr/bin/env bash
# Runs the named benchmarks, or all but the long proofs. Called by `./dev bench`.
set -euo pipefail
cd "$(dirname "$0")/../.."

# This one takes arguments of its own.
[[ ${1:-} != causes ]] || exec bash tests/bench/causes.sh "${@:2}"

readonly proofs=(alarms causes faults readiness repairs soak undo)
known=()
timings=()
for script in tests/bench/*.sh; do
  name=$(basename "$script" .sh)
  [[ $name != run && $name != common ]] || continue
  known+=("$name")
  [[ " ${proofs[*]} " == *" $name "* ]] || timings+=("$name")
done
if (($# == 0)); then
  echo "These take minutes each, and run only when named: ${proofs[*]}"
  set -- "${timings[@]}"
fi

for name; do
  if [[ " ${known[*]} " != *" $name "* ]]; then
    echo "dev: there is no benchmark '$name'; choose from: ${known[*]}" >&2
    exit 2
  fi
done
for name; do
  printf '\n== %s\n' "$name"
  bash "tests/bench/$name.sh"
done
