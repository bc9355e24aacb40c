name: tsprov test cluster
description: Builds a Kubernetes or etcd cluster in containers, runs your commands beside it, and removes it.
inputs:
  run:
    description: The commands, for bash. They get KUBECONFIG, kubectl and etcdctl's variables.
    required: true
  nodes:
    description: How many hosts.
    default: '3'
  control-planes:
    description: How many of them run the control plane.
  etcd-only:
    description: With true, etcd runs on every host and there is no Kubernetes.
    default: 'false'
  kube-version:
    description: The Kubernetes to install.
  load-images:
    description: Images of the runner's Docker to copy into the nodes, one a line.
  variables:
    description: Inventory variables, as for -e.
  logs:
    description: A folder for the hosts' logs.
runs:
  using: composite
  steps:
    - name: Build tsprov
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --no-audit --no-fund
    - name: Load the kernel module that pods need
      if: inputs.etcd-only != 'true'
      shell: bash
      run: sudo modprobe br_netfilter
    - name: Run beside a cluster
      shell: bash
      env:
        TSPROV_ACTION_RUN: ${{ inputs.run }}
        TSPROV_ACTION_NODES: ${{ inputs.nodes }}
        TSPROV_ACTION_CONTROL_PLANES: ${{ inputs.control-planes }}
        TSPROV_ACTION_ETCD_ONLY: ${{ inputs.etcd-only }}
        TSPROV_ACTION_KUBE_VERSION: ${{ inputs.kube-version }}
        TSPROV_ACTION_IMAGES: ${{ inputs.load-images }}
        TSPROV_ACTION_VARIABLES: ${{ inputs.variables }}
        TSPROV_ACTION_LOGS: ${{ inputs.logs }}
      run: |
        flags=()
        flag() { [ -z "$2" ] || flags+=("$1" "$2"); }
        flag --nodes "$TSPROV_ACTION_NODES"
        flag --control-planes "$TSPROV_ACTION_CONTROL_PLANES"
        flag --kube-version "$TSPROV_ACTION_KUBE_VERSION"
        flag -e "$TSPROV_ACTION_VARIABLES"
        flag --logs "$TSPROV_ACTION_LOGS"
        while read -r image; do flag --load-image "$image"; done <<<"$TSPROV_ACTION_IMAGES"
        [ "$TSPROV_ACTION_ETCD_ONLY" != true ] || flags+=(--etcd-only)
        exec node "$GITHUB_ACTION_PATH/dist/cli.js" lab run "${flags[@]}" -- bash -eo pipefail -c "$TSPROV_ACTION_RUN"
