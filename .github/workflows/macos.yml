name: macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - run: plutil -lint docs/examples/launchd/local.kickmux.plist
      - run: npm test
        env:
          # The default is too long a path for a socket.
          TMPDIR: /private/tmp
