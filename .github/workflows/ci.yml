name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      PQLAB_TEST_DATA: ${{ github.workspace }}/data
    steps:
      - uses: actions/checkout@v4
        with:
          path: pqlab
      # The conformance files are other people's, and live in a repository of their own.
      # CONTRIBUTING.md gives their layout.
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.TEST_DATA_REPOSITORY }}
          path: data
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - run: rustup update stable
      # Ubuntu keeps user namespaces, which links need, from unprivileged programs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
        working-directory: pqlab
