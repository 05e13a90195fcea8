name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/toolchains
      # Ubuntu's AppArmor otherwise keeps bubblewrap from making a namespace.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The suites start a Docker engine of their own, which takes root.
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" .ci/run

  # The end-to-end suites use Linux's own parts, so these run the unit tests and one project's whole way.
  others:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-14, windows-2022]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/toolchains
      - run: npm --prefix ui ci && npm --prefix ui run build && npm --prefix ui test
      - run: cargo build --workspace --exclude tenon-tests --locked
      - run: cargo test --workspace --exclude tenon-tests --locked -- --skip full_
      - name: Make, export and check a project
        env:
          TENON_HOME: ${{ runner.temp }}/tenon
        run: |
          target/debug/tenon new "A LangGraph team that researches a topic and writes a brief" --no-llm -o "$RUNNER_TEMP/brief"
          target/debug/tenon validate "$RUNNER_TEMP/brief"
