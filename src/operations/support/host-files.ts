import type { ClusterHost } from '../../cluster/hosts/cluster.js';
import {
  etcdCertificateDir,
  ETCD_ENV_FILE,
  KUBE_DIR,
  KUBEADM_CONFIG_FILE,
  KUBELET_ENV_FILE,
  MANIFEST_DIR,
} from '../../cluster/spec/layout.js';
import { sh, type Command } from '../../transport/command.js';
import { readSections } from '../../transport/probe.js';
import { hintFrom } from '../../transport/question.js';

const LOG_LINES = 500;
const UNITS = ['etcd', 'containerd', 'kubelet'];

function withHeadings(paths: Command): Command {
  return sh`for path in ${paths}; do [ -f "$path" ] && echo "### $path" && tail -n ${LOG_LINES} "$path"; done`;
}

/** What a support archive holds of one host, by file name. No key and no kubeconfig is ever read. */
export async function collectHostFiles(host: ClusterHost, certificateDir: string): Promise<Record<string, string>> {
  const journals = UNITS.map(
    (unit) => [`${unit}.log`, sh`journalctl -u ${unit} -q -o short-iso --no-pager -n ${LOG_LINES}`] as const,
  );
  const commands = {
    'system.txt': sh`date -u; uname -a; cat /etc/os-release /proc/loadavg /proc/swaps; head -n 3 /proc/meminfo; timeout 2 df -hlP`,
    'network.txt': sh`ip address; ip -4 route; ip -6 route; ss -ltnup; cat /etc/resolv.conf /etc/hosts`,
    'firewall.txt': sh`iptables-save; ip6tables-save; nft list ruleset`,
    'units.txt': sh`systemctl show ${UNITS} -p Id,ActiveState,SubState,Result,NRestarts,ExecMainStatus,UnitFileState; systemctl --failed --no-pager`,
    'configuration.txt': withHeadings(
      sh`${[ETCD_ENV_FILE, KUBELET_ENV_FILE, KUBEADM_CONFIG_FILE, `${KUBE_DIR}/kubelet-config.yaml`]} ${MANIFEST_DIR}/kube-*.yaml ${MANIFEST_DIR}/etcd.yaml`,
    ),
    'certificates.txt': sh`ls -lR ${etcdCertificateDir(host)} ${`${certificateDir}/`}`,
    'pods.log': withHeadings(sh`/var/log/pods/kube-system_kube-*/*/*.log /var/log/pods/kube-system_etcd-*/*/*.log`),
    ...Object.fromEntries(journals),
  };
  // What a program says of its failure stands in the place of its output.
  const questions = Object.entries(commands).map(
    ([name, command]) => [name, hintFrom(name, sh`exec 2>&1; ${command}`)] as const,
  );
  return readSections(host.remote, Object.fromEntries(questions));
}
