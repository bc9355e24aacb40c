// The codes that no check of a live host emits: those of the user's files, of logging in, and of a run itself.
import type { CodeTable } from './table.js';

const AT_THE_LINE = 'Change the line that the finding names.';
const RUN_AGAIN = 'Mend the cause and run the same command again.';

export const inputCodes = {
  'address-duplicate': { meaning: 'Two hosts have the same address.', fix: 'Give each its own.' },
  'address-invalid': {
    meaning: 'An address variable is blank, of the wrong family, or a name where an IP address is needed.',
    fix: AT_THE_LINE,
  },
  'cidr-host-bits': {
    meaning: 'A warning: a range does not start at its first address. The message names the range that is used.',
    fix: 'Write that range, or a longer prefix if a smaller one is meant.',
  },
  'cidr-overlap': {
    meaning: "The pod range, the service range and the hosts' addresses or routes intersect.",
    fix: 'Choose unused ranges for `kube_pods_subnet` and `kube_service_addresses`.',
  },
  'condition-unsafe': {
    meaning: 'A condition is made of text from a host or a lookup, which is never evaluated.',
    fix: 'Write the condition as an expression over variables, without `{{ }}`.',
  },
  'connection-setting-invalid': {
    meaning: 'A variable such as `ansible_port` or `ansible_connection` has a value that cannot be used.',
    fix: 'Set it as the finding says.',
  },
  'etcd-even-count': {
    meaning: 'A warning: an even number of members survives no more losses than one fewer would.',
    fix: 'List an odd number of hosts in the `etcd` group.',
  },
  'file-missing': {
    meaning: 'A playbook, a role or an included file does not exist.',
    fix: 'Correct the name, or create the file.',
  },
  'group-name-legacy': {
    meaning: 'A warning: a group has its former name, such as `kube-master`. It is honoured.',
    fix: 'Rename it as the finding says.',
  },
  'group-undefined': {
    meaning: 'A section refers to a group that is never declared.',
    fix: 'Correct the name, or declare the group.',
  },
  'handler-missing': {
    meaning: 'A task notifies a handler that does not exist.',
    fix: 'Correct the name, or add the handler.',
  },
  'host-name-invalid': {
    meaning: 'An inventory name cannot be used for a node or in a certificate.',
    fix: 'Use lower-case letters, digits, dashes and dots, and put the address in `ansible_host`.',
  },
  'input-invalid': { meaning: 'A file or a flag is wrong in a way that has no code of its own.', fix: AT_THE_LINE },
  'inventory-unparsable': {
    meaning: 'An inventory file has bad syntax, such as YAML under an `.ini` name.',
    fix: AT_THE_LINE,
  },
  'ip-commented-out': {
    meaning: "A warning: `ip=` or `access_ip=` stands behind a `#` on a host's line, and so is not set.",
    fix: 'Remove the `#` if the address is meant.',
  },
  'limit-empty': { meaning: '`--limit` matches no host of the inventory.', fix: 'Correct the pattern.' },
  'module-unknown': {
    meaning: 'A task names a module that tsprov does not have.',
    fix: 'Correct the name, or use another module.',
  },
  'role-group-empty': {
    meaning: 'The `etcd` or `kube_control_plane` group has no host.',
    fix: 'List at least one host in it.',
  },
  'setting-fixed': {
    meaning:
      'A setting that a running cluster is built on has changed, such as a range or the pod network. [Operating a cluster](operations.md) lists them.',
    fix: 'Set it back, or build a new cluster.',
  },
  'template-invalid': { meaning: 'A template has bad syntax, or fails while it is rendered.', fix: AT_THE_LINE },
  'template-plugin-missing': {
    meaning: 'A template uses a filter, test or lookup of a collection that tsprov does not have.',
    fix: 'Use one that tsprov has.',
  },
  'template-plugin-unknown': {
    meaning: 'A template uses a filter, test or lookup that does not exist.',
    fix: 'Correct its name.',
  },
  'variable-invalid': {
    meaning: 'A variable has a value of the wrong kind, or two contradict each other.',
    fix: AT_THE_LINE,
  },
  'variable-undefined': {
    meaning: 'A template uses a variable that is not set.',
    fix: 'Set it, or give it a `default()`.',
  },
  'variable-needs-facts': {
    meaning:
      "A warning: a setting is made from a host's facts, which `validate`, `migrate` and `bundle` do not gather.",
    fix: 'Run `tsprov plan`, which gathers them and checks the value.',
  },
  'manifest-not-mirrored': {
    meaning: "A warning: the programs come from a mirror, but a pod network's or an add-on's manifest does not.",
    fix: 'Set the `tsprov_NAME_manifest_url` that the finding names, or use `tsprov bundle`.',
  },
  'kubelet-field-unknown': {
    meaning: "A warning: the inventory gives the kubelet's configuration a field that this release does not have.",
    fix: 'Correct the name, or take the field out.',
  },
  'variable-unknown': {
    meaning:
      'A warning: the name of a variable is nearly one that tsprov knows, and no template of the inventory refers to it. Or a mapping has a key that tsprov does not read.',
    fix: 'Correct the name.',
  },
  'variable-unsupported': {
    meaning:
      'A kubespray variable asks for something that tsprov does not build. An add-on that is merely left out gives a warning.',
    fix: 'Do what the finding says, or add the variable to `tsprov_waive`. `tsprov migrate` lists them all.',
  },
  'setting-deprecated': {
    meaning: "A warning: the cluster's Kubernetes has deprecated a setting, and a later release will drop it.",
    fix: 'Use what the finding names.',
  },
  'version-ended': {
    meaning: 'A warning: the publisher of a component no longer mends its release, not even for security.',
    fix: 'Set the version that the finding names, and run `apply`.',
  },
  'version-mismatch': {
    meaning:
      "A component does not work with the cluster's Kubernetes, such as an etcd older than kubeadm accepts. It is a warning where the pair runs already, and from `validate` where `kube_version` is unset.",
    fix: 'Set the version that the finding names.',
  },
  'version-too-new': {
    meaning: 'A warning: `kube_version` is of a later minor release than any that this tsprov knows.',
    fix: 'Check the number. If it is meant, try it on a test cluster first, or use a newer tsprov.',
  },
  'waiver-unknown': {
    meaning: 'A warning: an entry of `tsprov_waive` is nearly a code or a variable, and waives nothing.',
    fix: 'Correct the name.',
  },
} satisfies CodeTable;

export const loginCodes = {
  'become-failed': {
    meaning: 'The login worked, but sudo or su did not make it root.',
    fix: 'Install sudo and let the user run it, or log in as root.',
  },
  'host-unresponsive': {
    meaning: 'The login worked, but a read printed nothing for two minutes or more, or a write did no work for five.',
    fix: 'See with `ps axf` what it waits for, such as a dead mount or disk. On a very slow host, raise `--timeout`.',
  },
  'login-slow': {
    meaning:
      'One stage of the login took five seconds or more, and far longer than the others. Only `doctor` warns of it.',
    fix: "Set `UseDNS no`, put the host's own name in its `/etc/hosts`, or mend what else the finding names.",
  },
  'not-root': {
    meaning:
      'The run would not be root on the host, as with `-e ansible_become_user=ops` or `-e ansible_become=false`.',
    fix: 'Leave that variable out. The user who logs in is `ansible_user`.',
  },
  'ssh-auth-failed': {
    meaning:
      'The host or a jump host accepted no key or password. The finding names the hop, the user and the keys tried.',
    fix: 'Correct `ansible_user` or `ansible_ssh_private_key_file`, or authorize the key there.',
  },
  'ssh-config-invalid': {
    meaning: 'ssh is not installed on this machine, or does not accept its settings.',
    fix: 'Correct ssh_config, `ansible_ssh_common_args` or `ansible_ssh_extra_args`.',
  },
  'ssh-connection-limit': {
    meaning: 'sshd kept turning connections away because too many logins were under way.',
    fix: 'Raise `MaxStartups` there, or wait.',
  },
  'ssh-host-key-mismatch': {
    meaning: 'The host presents another key than the recorded one. The finding gives both fingerprints.',
    fix: 'If the host was rebuilt, remove the old key as the finding says.',
  },
  'ssh-host-key-unknown': {
    meaning: "The host's key is not recorded, and ssh_config forbids recording it.",
    fix: 'Verify the fingerprint, and add the key to `known_hosts`.',
  },
  'ssh-unreachable': {
    meaning:
      'The name of the host or of a jump host does not resolve, or the connection is refused, times out or is lost; or a stage of the login hangs, or the server ends it. No waiver lets `apply` go on without a host.',
    fix: 'Start the host or its sshd, open the port, or correct `ansible_host`. On a slow link, raise `--timeout`.',
  },
  'systemd-unresponsive': {
    meaning: 'systemd gave no answer for 20 s and used no CPU time, on a host that is otherwise quick.',
    fix: 'If it is stopped, run `kill -CONT 1`. If it has frozen, reboot the host.',
  },
  'sudo-password-required': {
    meaning: 'sudo wants a password, and none or a wrong one was given.',
    fix: 'Pass `-K`, set `ansible_become_password`, or allow `NOPASSWD`.',
  },
} satisfies CodeTable;

export const runCodes = {
  'command-failed': { meaning: 'A command failed on a host. The evidence is the end of its output.', fix: RUN_AGAIN },
  'confirmation-required': {
    meaning: 'The command would destroy something, which the evidence lists, and nobody has agreed to that.',
    fix: 'Run it in a terminal and answer, or add `--yes`.',
  },
  'file-unwritable': {
    meaning: 'A snapshot or an export cannot be saved on this machine.',
    fix: 'Make the folder writable, or make room in it.',
  },
  'host-still-listed': {
    meaning: 'A warning: a host that `remove-node` has taken out is still in the inventory.',
    fix: 'Delete its lines, or the next `apply` adds it again.',
  },
  'host-unknown': {
    meaning: '`remove-node` was given a name that is no host, no node and no member.',
    fix: 'Take the name from `tsprov status`.',
  },
  'limit-too-narrow': {
    meaning: 'The hosts within `--limit` need a change on one outside it.',
    fix: 'Add that host, or leave the flag out.',
  },
  'removal-incomplete': {
    meaning:
      'A warning: a host is out of the cluster, but it could not be cleaned, or the others could not be updated.',
    fix: 'Do as the finding says once the host answers.',
  },
  'snapshot-invalid': {
    meaning: 'The file is missing, is no snapshot of etcd, or fails its checksum.',
    fix: 'Use a file from `etcd snapshot`, the timer or `etcdctl snapshot save`.',
  },
  'internal-error': {
    meaning: 'tsprov met an error that it has no name for.',
    fix: 'Run the same command again. If it recurs, set `TSPROV_DEBUG=1` and report the output.',
  },
  interrupted: { meaning: 'The run was stopped by a signal.', fix: 'Run the same command again to finish.' },
  'kubeconfig-unwritable': {
    meaning: "The cluster is up, but the admin's kubeconfig cannot be saved on this machine.",
    fix: 'Make its folder writable, and run `tsprov kubeconfig`.',
  },
  'lab-unavailable': {
    meaning: 'This machine lacks something that the lab needs.',
    fix: 'See [the lab](lab.md#requirements).',
  },
  'lease-held': {
    meaning: 'Another run is changing the host. The finding says whose it is.',
    fix: 'Wait for it, or stop it. A run whose machine has vanished loses the lease after two minutes of silence.',
  },
  'lease-lost': {
    meaning: 'The connection broke, and another run took the host meanwhile.',
    fix: 'Wait for that run, then run the same command again.',
  },
  'read-failed': {
    meaning:
      "A file or a program on a host could not be read, so tsprov does not know what is there. The finding has the program's own words.",
    fix: RUN_AGAIN,
  },
  'report-unwritable': {
    meaning: 'The file given to `--report`, `--junit` or `--events` cannot be written.',
    fix: 'Name a file in a writable folder.',
  },
  'task-failed': {
    meaning:
      'A task of the bundled roles, of a hook or of the playbook of `roll` failed. The finding names it and gives its message.',
    fix: RUN_AGAIN,
  },
  'transfer-failed': {
    meaning: 'A file did not reach a host whole.',
    fix: "Check the host's free space and the link, and run again.",
  },
  'wait-timed-out': {
    meaning: 'A condition did not come true in time. If the checks find why, this stands under that cause.',
    fix: RUN_AGAIN,
  },
} satisfies CodeTable;
