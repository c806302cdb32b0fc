#!/usr/bin/env bash
# Fetches what a default checkout lacks: the history, the other branches and Entire's checkpoints.
# A fetch that fails is only a warning, since the audit itself refuses a clone that lacks its range.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# Through the environment, so that nothing is stored or shown on a command line.
configure() {
  local count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((count + 1))
}

# In a container, the checkout belongs to another user.
configure safe.directory "$PWD"
git rev-parse --git-dir >/dev/null || fail "There is no git repository here. Run actions/checkout first, with git installed."
git remote get-url origin >/dev/null 2>&1 || exit 0

export GIT_TERMINAL_PROMPT=0
if [ -n "$TOKEN" ] && ! git config --get-urlmatch http.extraheader "$GITHUB_SERVER_URL/" >/dev/null 2>&1; then
  configure "http.$GITHUB_SERVER_URL/.extraheader" \
    "AUTHORIZATION: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\r\n')"
fi

fetch() { git fetch --quiet --no-tags --no-recurse-submodules --no-filter "$@"; }

wanted=('+refs/heads/*:refs/remotes/origin/*' '+refs/entire/*:refs/entire/*')
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  wanted+=(--unshallow)
fi
fetch origin "${wanted[@]}" || annotate warning "The history could not be fetched. Give actions/checkout fetch-depth: 0."

# Under pull_request_target the head is on no branch, and after a force push neither is the old tip.
commits=("$(git rev-parse HEAD)")
for commit in "$HEAD_SHA" "$BASE_SHA"; do
  [[ $commit =~ ^[0-9a-f]+$ && ! $commit =~ ^0+$ ]] || continue
  if git cat-file -e "$commit" 2>/dev/null || fetch origin "$commit"; then
    commits+=("$commit")
  fi
done

# A sparse or filtered checkout lacks the content of most files.
if [ "$(git config --bool remote.origin.promisor)" = true ]; then
  fetch --refetch origin "${commits[@]}" '+refs/heads/*:refs/remotes/origin/*' '+refs/entire/*:refs/entire/*' ||
    annotate warning "The files' content could not be fetched. Remove the filter from actions/checkout."
fi

# A fork's checkpoints are in the fork. Without a +, none of them replaces one of this repository's.
if [ -n "$HEAD_REPOSITORY" ] && [ "$HEAD_REPOSITORY" != "$GITHUB_REPOSITORY" ]; then
  fetch "$GITHUB_SERVER_URL/$HEAD_REPOSITORY" 'refs/entire/*:refs/entire/*' '+refs/heads/entire/*:refs/remotes/fork/entire/*' ||
    echo "Not every checkpoint of the fork could be fetched. The report names any that the audit needs."
fi
