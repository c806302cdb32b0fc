#!/bin/sh
# Audits what is about to be pushed. To skip it once: git push --no-verify
program=$(command -v tdd-audit) || program=@PROGRAM@
refs=$(cat)
pushed() { [ -z "$refs" ] || printf '%s\n' "$refs"; }

earlier=$(dirname "$0")/pre-push.before-tdd-audit
if [ -x "$earlier" ]; then
  pushed | "$earlier" "$@" || exit
fi

if [ ! -x "$program" ]; then
  echo "error: tdd-audit is not on the PATH. Install it, or push with --no-verify." >&2
  exit 2
fi
pushed | "$program" hook pre-push -- "$@"
