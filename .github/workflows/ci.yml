name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - run: |
          apt-get update -qq
          apt-get install -qq python3-pip python3-venv
          rustup component add clippy rustfmt
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  build:
    strategy:
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup default 1.95
      - run: cargo run --locked -- --all --no-discover
