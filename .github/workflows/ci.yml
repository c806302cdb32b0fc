name: CI

on:
  pull_request:
    # A change of the base is an edit.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      # The real agents are tested in network namespaces.
      options: --privileged
    timeout-minutes: 90
    steps:
      - run: |
          apt-get update -qq
          apt-get install -qq python3-pip python3-venv
          rustup component add clippy rustfmt
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@249970729cb0ef3589644e2896645e5dc5ba9c38 # v6.5.0
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@add3a49764cedee8ee24e82dfde87f5bc2914462 # v2.0.7
      - run: bash .ci/run

  build:
    strategy:
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup default 1.95
      - run: cargo run --locked -- --each --skip change-untested --no-discover
