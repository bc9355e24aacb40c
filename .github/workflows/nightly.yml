name: Nightly
on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:
permissions:
  contents: read

jobs:
  all:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        # One suite builds the first release.
        with: { fetch-depth: 0 }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo modprobe br_netfilter
      - run: npm ci
      # As root, the tests install the programs that they need.
      - run: sudo env "PATH=$PATH" TSPROV_LAB_ARTIFACTS=packages TSPROV_TEST_SHARD=${{ matrix.shard }}/4 npm run test:all
