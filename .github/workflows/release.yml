# A tag such as v0.2.0 publishes the wheels, the `spider` binaries and the static page. Started by
# hand, it only builds and tries them. docs/contributing.md says what to set up first.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - name: Check that deals and the bots' games are the same here
        run: cargo test --locked --package spider-gym-env --package spider-gym-agents pinned
      - run: tools/absolute-links "$GITHUB_REPOSITORY" "$GITHUB_SHA"
      - name: Build the binary for old Linux systems too
        if: runner.os == 'Linux'
        run: |
          python -m pip install cargo-zigbuild
          cargo zigbuild --locked --release --bin spider --target "$TARGET.2.17"
          install -D "target/$TARGET/release/spider" installed/bin/spider
      - name: Build the binary
        if: runner.os != 'Linux'
        run: cargo install --locked --path . --bin spider --root installed
      - name: Pack it
        run: |
          installed/bin/spider eval --agent neural:effort=0.01 --deals 1
          cp README.md LICENSE-* installed/bin/
          mkdir dist
          format=gztar
          [ "$RUNNER_OS" != Windows ] || format=zip
          python -c 'import shutil, sys; shutil.make_archive(*sys.argv[1:])' "dist/spider-$TARGET" "$format" installed/bin
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2014"
          args: --release --locked --out wheels
      - name: Try the wheel
        run: |
          python -m pip install wheels/*.whl
          python tools/try-wheel.py
          cp wheels/*.whl dist/
      # PyTorch has no wheel for Intel Macs. Linking needs its libraries, which the wheel leaves out.
      - name: Fetch libtorch
        if: matrix.target != 'x86_64-apple-darwin'
        run: cargo xtask libtorch
      - uses: PyO3/maturin-action@v1
        if: matrix.target != 'x86_64-apple-darwin'
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out wheels --manifest-path train/wheel/Cargo.toml
      - name: Try the trainer's wheel
        if: matrix.target != 'x86_64-apple-darwin'
        run: |
          python -m pip install --find-links wheels 'spider-gym[train]'
          spider train --config 2suit.toml --minutes 0.2 --out run
          spider eval --agent neural:run,effort=0.01 --suits 2 --deals 1-10
          cp wheels/spider_gym_train-*.whl dist/
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: dist

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: |
          grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          grep --fixed-strings "spider-gym-train==${GITHUB_REF_NAME#v}\"" pyproject.toml
      - run: tools/absolute-links "$GITHUB_REPOSITORY" "$GITHUB_SHA"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - run: cargo xtask site && tar -czf dist/site.tar.gz site
      - uses: actions/upload-artifact@v4
        with:
          name: dist-source
          path: dist
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  release:
    if: github.ref_type == 'tag'
    needs: [build, source]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: { pattern: dist-*, merge-multiple: true, path: dist }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    needs: release
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with: { pattern: dist-*, merge-multiple: true, path: all }
      - run: mkdir dist && mv all/spider_gym* dist/
      - uses: pypa/gh-action-pypi-publish@release/v1

  page:
    needs: release
    runs-on: ubuntu-24.04
    environment: github-pages
    permissions:
      pages: write
      id-token: write
    steps:
      - uses: actions/deploy-pages@v4
