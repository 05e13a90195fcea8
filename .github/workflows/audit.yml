name: Licences and advisories

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
  # An advisory can appear with no change here.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/toolchains
      - run: cargo install --locked cargo-deny
      - run: scripts/audit
