name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v6
        with: { node-version: 26 }
      - run: rustup toolchain install 1.100 --profile default && rustup default 1.100
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/omatron-build/native
            ~/.cache/omatron-build/ci
          key: build-${{ hashFiles('Cargo.lock', 'native/**') }}
          restore-keys: build-
      # Ubuntu otherwise denies bubblewrap its user namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
