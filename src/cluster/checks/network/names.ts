import { isIP } from 'node:net';
import { finding, type Finding } from '../../../core/findings.js';
import { listNames } from '../../spec/spec.js';
import { mannerOf } from './failures.js';
import type { Attempt } from './prove.js';
import { groupBy } from '../../../core/group-by.js';

/** The attempts that failed because a name gave no address, or another one than works for the other hosts. */
export function misresolved(attempts: readonly Attempt[]): Attempt[] {
  const named = attempts.filter(({ address, to }) => to && !isIP(address.value));
  return [...groupBy(named, ({ address }) => address.value).values()].flatMap((group) => {
    const working = new Set(
      group.filter((one) => one.outcome?.kind === 'passed' && !mannerOf(one)).map((one) => one.dialled),
    );
    return group.filter((one) => !one.dialled || (mannerOf(one) && working.size > 0 && !working.has(one.dialled)));
  });
}

/** A name that no host resolves is its owner's fault. Otherwise the fault is with the hosts that cannot. */
export function nameFindings(attempts: readonly Attempt[], failed: readonly Attempt[]): Finding[] {
  const known = new Set(attempts.filter(({ dialled }) => dialled).map(({ address }) => address.value));
  const byCulprit = groupBy(failed, ({ address, from, to }) => (known.has(address.value) ? from : to!));
  return Array.from(byCulprit, ([host, group]) => {
    const names = listNames([...new Set(group.map(({ address }) => address.value))]);
    const askers = [...new Set(group.map(({ from }) => from))];
    const { origin, source } = group[0]!.address;
    const verb = group.some(({ dialled }) => dialled) ? 'gets no address or a wrong one for' : 'cannot resolve';
    const answers = group.map(
      ({ from, address, dialled, to }) =>
        `${from.name}: ${address.value} is ${dialled ?? 'unknown'}; ${to!.name} listens on ${to!.addresses.bind.value}`,
    );
    return finding({
      code: 'peer-name-unresolvable',
      hosts: [host.name],
      message: `${listNames(askers.map(({ name }) => name))} ${verb} ${names}`,
      evidence: [
        ...new Set(answers),
        ...askers
          .slice(0, 3)
          .map(({ name, survey }) => `${name} asks ${survey.nameservers.join(', ') || 'no nameserver'}`),
      ],
      fix: `Add ${names} to the DNS that these hosts ask, or to their /etc/hosts; or set ${origin} to an address.`,
      source,
    });
  });
}
