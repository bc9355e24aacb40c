# For .github/workflows/ of a project that has tsprov among its devDependencies.
name: Test on a cluster
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: sudo modprobe br_netfilter
      - run: npm ci
      - run: docker build -t app:test .
      - run: npx tsprov lab run --nodes 3 --load-image app:test -- npm test
