# Builds and tests on both systems. A tag such as v1.2.3 also publishes their installers.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  LIMPID_MAINTAINER: ${{ vars.LIMPID_MAINTAINER }}
  LIMPID_HOMEPAGE: ${{ vars.LIMPID_HOMEPAGE }}
  LIMPID_APPSTREAM_ID: ${{ vars.LIMPID_APPSTREAM_ID }}

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - name: Build, test and lint
        run: .ci/run
      - name: Make the packages, and install one
        if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
        run: |
          ./run package
          sudo apt-get install -y ./dist/limpid*.deb
          limpid devices
          limpid-gui --version
          python3 -m venv /tmp/clean && /tmp/clean/bin/pip install dist/limpid*.whl
          /tmp/clean/bin/python -c "import limpid; print(limpid.devices())"
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/limpid*
          if-no-files-found: ignore

  windows:
    # It has Visual Studio 2022, which CUDA 13.0 needs.
    runs-on: windows-2022
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Build, test and make the installer
        run: installer\windows\build.ps1 -NoDisplay
      - name: Install, run, upgrade and uninstall
        run: .env\Library\bin\cmake -P installer\windows\check_installer.cmake
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/limpid*.exe
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [linux, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Check that the tag names the version that was built
        run: ls "limpid-${GITHUB_REF_NAME#v}-windows-x64.exe" ./*.deb
      - name: Publish the installers
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum limpid* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes limpid* SHA256SUMS
