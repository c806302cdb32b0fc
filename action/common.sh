# shellcheck shell=bash
# What the Action's scripts share. They keep to bash 3.2, which macOS has.
set -euo pipefail

# annotate LEVEL MESSAGE
annotate() {
  local message=${2//%/%25}
  message=${message//$'\r'/}
  echo "::$1 title=tdd-audit::${message//$'\n'/%0A}"
}

fail() {
  annotate error "$1"
  exit 2
}

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

# A key of the package, from the Action's own Cargo.toml.
manifest() { sed -n "s/^$1 = \"\([^\"]*\)\".*/\1/p" "$GITHUB_ACTION_PATH/Cargo.toml" | head -n 1; }
