name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  unit:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        node: [20, 22, 24]
    # As root on Debian, the tests install the programs that they need.
    container:
      image: node:${{ matrix.node }}-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: npm ci
      - run: npm run lint && npm run typecheck && npm run test:unit

  lab:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: sudo modprobe br_netfilter
      - run: npm ci
      - run: npx mocha test/integration/package.test.ts test/integration/main-job.test.ts

  default-cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: sudo modprobe -a br_netfilter vxlan ip_set xt_set dummy
      - run: npm run test:default

  # The default inventory, with the publishers' downloads and Calico, on a machine with its own kernel.
  runner-as-host:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm ci && npm link
      - name: Make the runner a bare host
        run: |
          sudo systemctl disable --now docker.socket docker containerd
          sudo iptables -P FORWARD ACCEPT
          sudo systemctl start ssh
          chmod go-w ~
          install -d -m 700 ~/.ssh
          ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519
          cat ~/.ssh/id_ed25519.pub >> ~/.ssh/authorized_keys
      - run: tsprov init -u "$USER" "$(hostname -I | cut -d ' ' -f 1)"
      - run: tsprov apply -i hosts.yaml --profile --report run.html
      - run: tsprov plan -i hosts.yaml --exit-code
      - run: kubectl --kubeconfig artifacts/admin.conf -n kube-system rollout status daemonset/calico-node --timeout 2m
      - if: failure()
        run: tsprov doctor -i hosts.yaml --report support.tar.gz
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          path: |
            run.html
            support.tar.gz
