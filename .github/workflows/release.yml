name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  audit:
    uses: ./.github/workflows/audit.yml

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu with WebKitGTK 4.1, so that the packages run on every later system.
          - { system: ubuntu-22.04, kind: deb, ending: deb }
          - { system: ubuntu-22.04, kind: appimage, ending: AppImage }
          - { system: macos-14, kind: dmg, ending: dmg }
          - { system: windows-2022, kind: msi, ending: msi }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/toolchains
      - name: Check that the tag is the version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: scripts/package ${{ matrix.kind }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.kind }}
          path: target/package/*.${{ matrix.ending }}
          if-no-files-found: error

  publish:
    needs: [test, audit, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sums=$(sha256sum -- *) && echo "$sums" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes -- *
