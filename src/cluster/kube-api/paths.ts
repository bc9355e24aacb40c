// Where kubeadm's objects are in the API.
export const CONFIG_MAPS = '/api/v1/namespaces/kube-system/configmaps';
export const PROXY_DAEMON_SET = '/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy';
export const CLUSTER_INFO = '/api/v1/namespaces/kube-public/configmaps/cluster-info';
