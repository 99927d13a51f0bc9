name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    # The runner comes with Rust, Python, Chrome and Firefox.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: cargo xtask test
