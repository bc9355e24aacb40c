import type { CodeTable } from './table.js';

const MOVE_ASIDE = 'stop etcd there, move `member` in its data folder aside, and run `apply`';

export const etcdCodes = {
  'advertise-url-mismatch': {
    meaning:
      "A member's advertised peer URL is not the one that its initial cluster lists, so etcd refuses its first start. On a member that serves, it is a warning.",
    fix: 'Run `apply`, which derives both from one address.',
  },
  'cluster-id-mismatch': {
    meaning: "A host holds another cluster's data, which overrides its settings. Or a restore was cut short.",
    fix: `Take the host out of the inventory. If its data is not wanted, ${MOVE_ASIDE}. Run an unfinished restore again.`,
  },
  'etcd-alarm': {
    meaning: 'A member has raised an alarm: after `NOSPACE` etcd refuses writes, after `CORRUPT` reads too.',
    fix: 'For `NOSPACE`, run `etcd defrag`. For `CORRUPT`, replace the member as the finding says.',
  },
  'etcd-auth-enabled': {
    meaning: "`etcdctl auth enable` was run, and the users of the cluster's certificates have no rights.",
    fix: 'Run `etcdctl.sh --user root auth disable` on a member.',
  },
  'etcd-data-damaged': {
    meaning: "A member's write-ahead log is unreadable, or was deleted under the running process.",
    fix: `While the others are healthy, ${MOVE_ASIDE}.`,
  },
  'etcd-data-missing': {
    meaning:
      'A member has lost its data, `etcd_data_dir` names an empty folder while the data is elsewhere, or no host has the data of a cluster that has run before.',
    fix: 'Mount the disk or correct the variable. While the others have a quorum, `apply` adds an emptied host again.',
  },
  'etcd-nearly-full': {
    meaning: 'A warning: the database has reached 80% of its quota.',
    fix: 'Run `etcd defrag`, or raise `etcd_quota_backend_bytes`.',
  },
  'etcd-restart-pending': {
    meaning: 'A warning: the etcd on disk is another version than the one that runs.',
    fix: 'Set `etcd_version` to the one that you want, and run `apply`.',
  },
  'member-duplicated': {
    meaning:
      'Two hosts hold the data of one member. `hosts` are those with the copy, or all of them if there is no quorum to tell.',
    fix: `For the host with the copy, ${MOVE_ASIDE}.`,
  },
  'member-frozen': {
    meaning: "A member's process has been suspended, by SIGSTOP or by `systemctl freeze`.",
    fix: 'Run `systemctl kill -s CONT etcd` or `systemctl thaw etcd` there.',
  },
  'member-outside': {
    meaning:
      "A restore, a reset or a rotation of etcd's CA would leave out a member that the inventory does not list. It is a warning if that member is stopped, or is out of reach and in a minority.",
    fix: 'List its host in the `etcd` group, or stop and disable etcd there.',
  },
  'members-unreachable': {
    meaning:
      "A restore or a rotation of etcd's CA would leave out half or more of the members, and no host can tell whether they still run.",
    fix: 'Make sure that etcd is off there for good, then add this code to `tsprov_waive` for one run.',
  },
  'member-removed': {
    meaning: 'A host holds the data of a member that was removed from etcd.',
    fix: `To add the host again, ${MOVE_ASIDE}. Otherwise take it out of the \`etcd\` group.`,
  },
  'member-stale': {
    meaning: "etcd counts a member that is no host of the `etcd` group. `hosts` holds the member's name.",
    fix: 'List its host again, or take it out with `remove-node`.',
  },
  'member-unhealthy': {
    meaning: 'etcd runs on the host, but does not answer or serves no quorum read.',
    fix: 'Mend the finding that caused it. If there is none, read `journalctl -u etcd` there.',
  },
  'member-unstarted': {
    meaning: 'A member was added but has never started. As a voter it counts against the quorum.',
    fix: '`apply` starts it if its host is in the inventory. Otherwise remove it.',
  },
  'node-address-changed': {
    meaning:
      'etcd or the kubelet is set to an address that the host no longer has, or etcd knows the member by another address than the inventory.',
    fix: 'Give the host its address back, or put the new one in the inventory and run `apply`.',
  },
  'quorum-lost': {
    meaning: 'Fewer than a majority of the voters run and reach each other. `hosts` are those that are missing.',
    fix: 'Bring them back: `apply` starts stopped members. If a majority has lost its data, restore a snapshot.',
  },
  'snapshot-foreign': {
    meaning: 'A warning: the snapshot to restore shares no member with the etcd that it replaces.',
    fix: 'Check the file and the inventory. The replaced data stays in `member.before-TIME`.',
  },
  'stale-facts': {
    meaning:
      'A member that has never started was set up with addresses that belong to no host, usually from facts cached for earlier machines.',
    fix: 'Run `apply`, which reads addresses afresh in every run.',
  },
  'unsafe-member-change': {
    meaning:
      'Adding, removing, restarting or defragmenting a member could cost the quorum, because others are down or are not in the inventory. Or the last member or control-plane host would go.',
    fix: 'Bring the others back, or take them out first with `remove-node`.',
  },
} satisfies CodeTable;
