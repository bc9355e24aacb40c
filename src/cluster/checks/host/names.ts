import { finding, type Finding } from '../../../core/findings.js';
import type { SurveyedHost } from '../../hosts/cluster.js';
import { listNames, namesOf } from '../../spec/spec.js';
import type { LiveCheck } from '../live.js';

type Sharing = { readonly value: string; readonly hosts: readonly SurveyedHost[] };

function shared(hosts: readonly SurveyedHost[], valueOf: (host: SurveyedHost) => string | undefined): Sharing[] {
  const holders = new Map<string, SurveyedHost[]>();
  for (const host of hosts) {
    const value = valueOf(host);
    if (value) holders.set(value, [...(holders.get(value) ?? []), host]);
  }
  return Array.from(holders, ([value, sharers]) => ({ value, hosts: sharers })).filter((each) => each.hosts.length > 1);
}

function duplicate({ hosts }: Sharing, predicate: string, fix: string, variable?: string): Finding {
  const names = namesOf(hosts);
  const source = hosts.at(-1)!.source(variable);
  return finding({
    code: 'duplicate-hostname',
    hosts: names,
    message: `${listNames(names)} ${predicate}`,
    fix,
    source,
  });
}

/** Inventory names that lead to one machine. No address plan can be made for them, so this is asked before it. */
export function sameMachineFindings(hosts: readonly SurveyedHost[]): Finding[] {
  return shared(hosts, ({ survey }) => survey.resources.identity).map((duplicates) => ({
    ...duplicate(
      duplicates,
      `are one machine, which calls itself ${duplicates.hosts[0]!.survey.hostname}`,
      'Correct ansible_host, or list the machine once and put that name in each of its groups.',
      duplicates.hosts.at(-1)!.ssh.variable,
    ),
    evidence: duplicates.hosts.map(({ name, ssh }) => `${name} is reached at ${ssh.address}`),
  }));
}

/** The names in the inventory are known to differ. These are the names that the hosts have or keep. */
export const nameCheck: LiveCheck = {
  name: 'names',
  run({ cluster, withKubernetes, purpose }) {
    const nodes = withKubernetes ? cluster.nodes : [];
    const members = shared(
      cluster.etcdHosts,
      ({ name, settings, survey }) => survey.installed.memberName ?? settings.etcd_member_name ?? name,
    );
    const registered = shared(purpose === 'diagnosis' ? nodes : [], ({ survey }) =>
      survey.installed.kubelet ? survey.resources.kubelet.nodeName : undefined,
    );
    const kept = shared(nodes, ({ settings, survey }) =>
      settings.override_system_hostname ? undefined : survey.hostname,
    );
    const clones = shared(cluster.hosts, ({ survey }) => survey.affiliation.machineId);
    return [
      ...clones.map((each): Finding => {
        const fix =
          'On all but one of them: rm -f /etc/machine-id /var/lib/dbus/machine-id; systemd-machine-id-setup; reboot';
        const found = duplicate(
          each,
          'have the same /etc/machine-id, so they may get the same DHCP lease and MAC addresses',
          fix,
        );
        return { ...found, code: 'duplicate-machine-id', severity: 'warning' };
      }),
      ...members.map((each) =>
        duplicate(
          each,
          `have the same etcd member name, ${each.value}`,
          'Give a new member another etcd_member_name, or correct ETCD_NAME in /etc/etcd.env.',
          'etcd_member_name',
        ),
      ),
      ...registered.map((each) =>
        duplicate(
          each,
          `register as the same Node, ${each.value}`,
          'Run apply, which gives each kubelet its own name.',
        ),
      ),
      ...kept.map((each): Finding => {
        const fix = 'Rename them, or let apply do it with override_system_hostname: true.';
        const predicate = `keep the same host name, ${each.value}; their Nodes are named after the inventory`;
        return { ...duplicate(each, predicate, fix, 'override_system_hostname'), severity: 'warning' };
      }),
    ];
  },
};
