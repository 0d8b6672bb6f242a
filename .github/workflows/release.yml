name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The viewer is built and tested once, and every system's tool embeds that very file.
  viewer:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version in Cargo.toml
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install what needs root
        run: >-
          sudo apt-get update -qq &&
          sudo apt-get install -y -qq --no-install-recommends webkit2gtk-driver xvfb golang-go graphviz valgrind
      - run: ./dev test
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: viewer
          path: dist/profscope.html
      - uses: actions/upload-artifact@v4
        with:
          name: release-site
          path: |
            target/package/*
            !target/package/*-linux-*

  tool:
    needs: viewer
    strategy:
      matrix:
        # A program runs on no older C library than it was built with, so Linux is not the latest.
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable --no-self-update
      - uses: actions/download-artifact@v4
        with:
          name: viewer
          path: dist
      - run: ./dev package-tool
      - name: Check that the tool accepts its viewer
        run: target/release/profscope report www/examples/callgrind.out -o target/report.html
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.system }}
          path: target/package/*.tar.gz

  publish:
    needs: tool
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - run: |
          sha256sum profscope-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes profscope-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
