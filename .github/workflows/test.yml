name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: "10"
      # An optional extension that fails to build does so silently.
      - run: python run.py setup | grep 'compiled kernel'
        shell: bash
      - run: python run.py test

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install build cibuildwheel
      - run: python -m cibuildwheel --output-dir dist
      - run: python -m build --sdist
        if: runner.os == 'Linux'
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ runner.os }}
          path: dist
