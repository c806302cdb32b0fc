name: tdd-audit

on:
  pull_request:
    # A label can make a waiver count, so a change of labels runs the audit again.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  contents: read

jobs:
  tdd-audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: @ACTION@
