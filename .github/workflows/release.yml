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
        run: sudo bash -ec 'source tools/setup.sh; apt_install_webkit; apt_install_test_programs'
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
            !target/package/*linux*

  tool:
    needs: viewer
    strategy:
      matrix:
        # A program runs on no older C library than it was built with. So Linux builds in a container of Ubuntu 22.04,
        # which has glibc 2.35 whatever the runner has.
        include:
          - { system: ubuntu-latest, container: "buildpack-deps:jammy" }
          - { system: ubuntu-24.04-arm, container: "buildpack-deps:jammy" }
          - { system: macos-latest }
          - { system: windows-latest }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: dtolnay/rust-toolchain@stable
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: matrix.container
        run: apt-get update && apt-get install -y python3-pip
      - run: python3 -m pip install "$(grep ^maturin tools/requirements.txt)"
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
          path: |
            target/package/*.tar.gz
            target/package/*.whl
            target/package/profscope-*-*-*.tgz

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

  # These two run only if the repository has the variable, with the value "true". The registry must trust this workflow.
  pypi:
    needs: publish
    if: vars.PUBLISH_TO_PYPI == 'true'
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - run: mkdir dist && mv ./*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1

  npm:
    needs: publish
    if: vars.PUBLISH_TO_NPM == 'true'
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      # The main package comes last, so that nobody gets it without the tool.
      - run: |
          for tarball in profscope-[a-z]*.tgz "profscope-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish --access public "./$tarball"
          done
