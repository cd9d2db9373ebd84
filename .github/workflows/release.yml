# A tag such as v0.2.0 builds everything, and attaches it to a draft release. Started by hand, this only builds.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # The target is that of the standalone program, which is static on Linux. The wheel is for the runner itself.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/release/nestsort${{ matrix.suffix }}
      # Without this, the program would need the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"

      - name: Build the wheel
        run: python -m pip wheel . --wheel-dir dist
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl pytest
          python -m pytest python/tests
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "nestsort ${GITHUB_REF_NAME#v}" = "$(nestsort --version)"

      - name: Build the standalone program
        run: cargo build --release --locked --target "$TARGET" --config profile.release.strip=true
      - name: Try and pack it
        run: |
          "$PROGRAM" sort examples/orders.xml --job examples/orders.toml --output sorted.xml
          "$PROGRAM" sort sorted.xml --job examples/orders.toml --check
          mkdir "nestsort-$TARGET"
          cp "$PROGRAM" README.md LICENSE-APACHE LICENSE-MIT "nestsort-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/nestsort-$TARGET.zip" "nestsort-$TARGET"
          else
            tar czf "dist/nestsort-$TARGET.tar.gz" "nestsort-$TARGET"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum nestsort-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes nestsort-* SHA256SUMS
