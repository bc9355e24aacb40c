import type { Finding } from '../../core/findings.js';
import { LINKS, type Cause, type Pattern, type Role } from './causes.js';
import { withoutRepeats } from './check.js';

/** The hosts of each role, with those that cannot be reached. */
export type Roles = Readonly<Record<Role, readonly { readonly name: string }[]>>;

function matches({ code, subject }: Finding, { codes, about }: Pattern): boolean {
  return codes.includes(code) && (!about || about.some((each) => each === subject));
}

function sharesHost(left: Finding, right: Finding): boolean {
  return left.hosts.some((host) => right.hosts.includes(host));
}

function causeOf(found: Finding, errors: readonly Finding[], roles: Roles): Finding | undefined {
  const isCause = (candidate: Finding, cause: Cause): boolean => {
    if (!matches(candidate, cause)) return false;
    if (cause.hosts === 'same') return sharesHost(candidate, found) || isUnplaced(found, cause);
    if (cause.hosts === 'any' || candidate.hosts.length === 0) return true;
    return roles[cause.hosts].some(({ name }) => candidate.hosts.includes(name));
  };
  const causes =
    found.causedBy === null
      ? LINKS.filter((link) => matches(found, link)).flatMap((link) => link.causes)
      : [{ codes: [found.causedBy], hosts: 'any' as const }];
  for (const cause of causes) {
    const candidates = errors.filter((candidate) => candidate.code !== found.code && isCause(candidate, cause));
    if (candidates.length > 0) return candidates.find((candidate) => sharesHost(candidate, found)) ?? candidates[0];
  }
  return undefined;
}

/** A quorum that is lost with every member running blames nobody by itself; any member's certificate may be why. */
function isUnplaced(found: Finding, { about }: Cause): boolean {
  return found.code === 'quorum-lost' && found.hosts.length === 0 && about !== undefined;
}

/** Each finding's cause among the others. Only an error can be one. */
function causesAmong(findings: readonly Finding[], roles: Roles): Map<Finding, Finding | undefined> {
  const errors = findings.filter(({ severity }) => severity === 'error');
  return new Map(findings.map((found) => [found, causeOf(found, errors, roles)]));
}

function inOrder(causes: ReadonlyMap<Finding, Finding | undefined>): Finding[] {
  const findings = [...causes.keys()];
  const placed = new Set<Finding>();
  const withConsequences = (found: Finding): Finding[] => {
    if (placed.has(found)) return [];
    placed.add(found);
    const cause = causes.get(found);
    const hosts =
      found.code === 'quorum-lost' && found.hosts.length === 0 ? hostsBlamedFor(cause, findings) : found.hosts;
    const consequences = findings.filter((each) => causes.get(each) === found).flatMap(withConsequences);
    return [{ ...found, hosts, causedBy: cause?.code ?? null }, ...consequences];
  };
  const roots = findings.filter((found) => !causes.get(found));
  return [...roots.filter(({ severity }) => severity === 'error'), ...roots, ...findings].flatMap(withConsequences);
}

function hostsBlamedFor(cause: Finding | undefined, findings: readonly Finding[]): string[] {
  return [...new Set(findings.filter(({ code }) => code === cause?.code).flatMap(({ hosts }) => hosts))].sort();
}

/** Sets `causedBy`, and puts each root cause before its consequences. Warnings that stand alone come last. */
export function chain(findings: readonly Finding[], roles: Roles): Finding[] {
  return inOrder(causesAmong(withoutRepeats(findings), roles));
}

/**
 * What a run stopped at, with those findings of a diagnosis that are its causes or its consequences. The rest is
 * left out: in a run that has stopped halfway, much is not as wanted.
 */
export function explain(failures: readonly Finding[], diagnosis: readonly Finding[], roles: Roles): Finding[] {
  const isRepeat = (found: Finding): boolean =>
    failures.some(
      ({ code, hosts }) => code === found.code && (hosts.join() === found.hosts.join() || code === 'quorum-lost'),
    );
  const news = diagnosis.filter(
    (found) => found.severity === 'error' && found.code !== 'partial-bootstrap' && !isRepeat(found),
  );
  const causes = causesAmong(withoutRepeats([...news, ...failures]), roles);
  const roots = news.filter((found) => causes.has(found) && !causes.get(found));
  // A timeout never says why, so whatever was found is the best guess.
  for (const timeout of failures.filter((found) => found.code === 'wait-timed-out' && causes.has(found)))
    causes.set(timeout, news.findLast((found) => sharesHost(found, timeout)) ?? roots[0]);
  const rootOf = (found: Finding, depth = 0): Finding => {
    const cause = causes.get(found);
    return cause && depth < causes.size ? rootOf(cause, depth + 1) : found;
  };
  const wanted = new Set(failures.map((found) => rootOf(found).code));
  return inOrder(new Map([...causes].filter(([found]) => wanted.has(rootOf(found).code))));
}
