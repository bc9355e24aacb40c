// "Connection refused" stands for two things: the reset of a closed port, and the ICMP error that only a firewall sends.
import { script, sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines, readAnswer } from '../../transport/probe.js';
import { searchFor } from '../../transport/question.js';
import type { Endpoint } from '../spec/addresses/endpoints.js';

/** The kernel counts the errors of all connections together, so another's may spoil a try. */
const TRIES = [1, 2, 3];
const REFUSED = 1;

const DEFINE_ERRORS = sh`errors() {
  sed -nE 's/^Icmp:( [0-9]+){3} ([0-9]+).*/\\2/p; /^Icmp6InDestUnreachs/p' /proc/net/snmp /proc/net/snmp6
}`;

/** For endpoints that have just refused: whether each does so with no ICMP error arriving meanwhile. */
export async function refuseByReset(remote: HostReader, endpoints: readonly Endpoint[]): Promise<boolean[]> {
  if (endpoints.length === 0) return [];
  const dials = endpoints.map(
    ({ address, port }, index) => sh`for try in ${TRIES}; do
      before=$(errors)
      timeout 2 bash --norc -c ': <>"/dev/tcp/$0/$1"' ${address} ${port} 2>/dev/null
      if [ $? = ${REFUSED} ] && [ "\${before:-none}" = "$(errors)" ]; then echo ${index}; break; fi
    done`,
  );
  const question = searchFor("the kernel's count of ICMP errors", script([DEFINE_ERRORS, ...dials]));
  const reset = nonEmptyLines(await readAnswer(remote, question)).map(Number);
  return endpoints.map((_, index) => reset.includes(index));
}
