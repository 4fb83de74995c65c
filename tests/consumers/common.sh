# shellcheck shell=bash
# What the checks share: a scratch folder outside the checkout, in which they run. Source it.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck disable=SC2034  # used by the scripts that source this
root=$(cd "$here/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir no-platforms

# Runs a command, and shows its output only if it fails.
quietly() {
  "$@" >"$scratch/output" 2>&1 || { cat "$scratch/output" && return 1; }
}

# Runs a command, after any VARIABLE=value, which must succeed and print just the first argument.
prints() {
  local expected=$1 output
  shift
  if ! output=$(env "$@" 2>&1) || [ "$output" != "$expected" ]; then
    echo "$* printed \"$output\", not \"$expected\""
    return 1
  fi
}
