#!/usr/bin/env bash
# Builds the Action's own checkout.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# Not in the audited checkout, whose rust-toolchain.toml and .cargo/config.toml would apply.
cd "$RUNNER_TEMP"
unset RUSTFLAGS CARGO_BUILD_TARGET

needed=$(manifest rust-version)
present=$(rustc --version 2>/dev/null | cut -d ' ' -f 2 || true)
if [ "$(printf '%s\n' "$needed" "${present:-0}" | sort -t . -k 1,1n -k 2,2n | head -n 1)" != "$needed" ]; then
  command -v rustup >/dev/null || fail "Building tdd-audit needs Rust $needed. Install it first, or set the input binary."
  rustup toolchain install "$needed" --profile minimal --no-self-update
  export RUSTUP_TOOLCHAIN=$needed
fi

cargo install --locked --force --no-track --path "$GITHUB_ACTION_PATH" --root "$BUILD_FOLDER" \
  --target-dir "${CARGO_TARGET_DIR:-$RUNNER_TEMP/tdd-audit-target}"
