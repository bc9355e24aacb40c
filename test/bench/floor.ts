// The least that an unchanged run can cost: one `ssh` a host, which runs the playbook's reads as one script.
import { script, sh, type Command } from '../../src/transport/command.js';
import { timed } from './measure.js';
import { SERVICES, type Site } from './site.js';

const FACTS = sh`uname -a; id; date; env; df -P; ip address; ip route
cat /etc/os-release /proc/cpuinfo /proc/meminfo /proc/mounts`;

function serviceReads(root: string, number: number): Command {
  const folder = `${root}/service-${number}`;
  const [configuration, token, list] = [`${folder}/service.conf`, `${folder}/token`, `${root}/services`];
  return sh`stat ${folder}
stat ${configuration}; sha1sum ${configuration}
stat ${token}; sha1sum ${token}
stat ${list}; cat ${list}
stat ${configuration}; sha1sum ${configuration}
grep ^port ${configuration}`;
}

/** The site must have been converged: a read that fails gives no figure. */
export async function runFloor({ hosts, names }: Site): Promise<{ seconds: number }> {
  const login = ['-i', hosts.privateKey, '-l', hosts.user, `-oUserKnownHostsFile=${hosts.knownHosts}`];
  // The key exchange that tsprov uses. The default one of OpenSSH 9 costs more than all the reads.
  const options = ['-oIdentitiesOnly=yes', '-oBatchMode=yes', '-oKexAlgorithms=curve25519-sha256'];
  const began = performance.now();
  await Promise.all(
    names.map(({ server, root }) => {
      const reads = Array.from({ length: SERVICES }, (_, number) => serviceReads(root, number));
      const args = [...login, ...options, '-p', String(server.port), server.address, 'sudo sh'];
      return timed('ssh', args, { input: script([FACTS, sh`set -e`, ...reads]).text });
    }),
  );
  return { seconds: (performance.now() - began) / 1000 };
}
