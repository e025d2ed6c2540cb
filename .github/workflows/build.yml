name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run

  windows-zip:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: make windows-zip
      - uses: actions/upload-artifact@v4
        with:
          name: windows-zip
          path: dist/*.zip
      - uses: actions/upload-artifact@v4
        with:
          name: checkerboard-binaries
          path: |
            build/windows/python/Lib/site-packages/engine/protocols/checkerboard/*.dll
            build/windows/python/Lib/site-packages/engine/protocols/checkerboard/*.exe

  wheels:
    needs: windows-zip
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Windows'
        uses: actions/download-artifact@v4
        with:
          name: checkerboard-binaries
          path: src/engine/protocols/checkerboard
      - run: python -m pip install "cibuildwheel>=3.2,<4"
      - run: python -m cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, wheels]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: w*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft ./*.zip ./*.whl
        env:
          GH_TOKEN: ${{ github.token }}
