#!/bin/sh
# Adds a record of this branch's agent sessions to the commit. It never stops a commit.
program=$(command -v tdd-audit) || program=@PROGRAM@

earlier=$(dirname "$0")/pre-commit.before-tdd-audit
if [ -x "$earlier" ]; then
  "$earlier" "$@" || exit
fi

stage() {
  [ -d .tdd-audit/sessions ] || return 0
  git add -- .tdd-audit/sessions || return
  # `git commit FILE` commits from a scratch index, and keeps the real one in index.lock meanwhile.
  case $GIT_INDEX_FILE in
    */next-index-*) GIT_INDEX_FILE=${GIT_INDEX_FILE%/*}/index.lock git add -- .tdd-audit/sessions ;;
  esac
}

if ! { [ -x "$program" ] && "$program" record --staged --quiet && stage; }; then
  echo "warning: tdd-audit recorded no sessions for this commit. Run 'tdd-audit record' to see why." >&2
fi
exit 0
