name: tdd-audit

on:
  pull_request:
    # A new base (edited) or a label can change the verdict, so each runs the audit again.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read

jobs:
  tdd-audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          fetch-depth: 0
          persist-credentials: false
@INSTALL@      - uses: @ACTION@
@INPUTS@