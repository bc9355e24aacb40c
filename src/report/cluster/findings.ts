import type { Finding } from '../../core/public-events.js';
import { oneLine, type Paint } from '../style.js';

function findingLines(found: Finding, paint: Paint): string[] {
  const label = paint(found.severity === 'error' ? 'red' : 'yellow', `${found.severity} [${found.code}]`);
  const evidence = found.evidence.filter((line) => !found.message.includes(line));
  return [
    `${label} ${oneLine(found.message)}`,
    ...(found.source ? [`  at ${oneLine(found.source)}`] : []),
    ...evidence.map((line) => paint('dim', `  | ${oneLine(line)}`)),
    ...(found.fix
      ? found.fix.split('\n').map((line, index) => `  ${index === 0 ? 'fix:' : '    '} ${oneLine(line)}`)
      : []),
  ];
}

/** Of several findings with the code of its cause, the one that is about the same host. */
function causeOf({ causedBy, hosts }: Finding, findings: readonly Finding[]): Finding | undefined {
  const candidates = findings.filter(({ code }) => code === causedBy);
  return candidates.findLast((cause) => cause.hosts.some((host) => hosts.includes(host))) ?? candidates[0];
}

/** Warnings, then errors, so that what stopped the run is last on the screen. A consequence stands under its cause. */
export function formatFindings(findings: readonly Finding[], paint: Paint): string[] {
  const shown = new Set<Finding>();
  const withConsequences = (found: Finding): string[] => {
    if (shown.has(found)) return [];
    shown.add(found);
    const consequences = findings.filter((each) => causeOf(each, findings) === found).flatMap(withConsequences);
    const below = consequences.length > 0 ? ['  which caused:', ...consequences.map((line) => `    ${line}`)] : [];
    return [...findingLines(found, paint), ...below];
  };
  const roots = findings.filter(({ causedBy }) => !findings.some(({ code }) => code === causedBy));
  const ordered = [...roots.filter(({ severity }) => severity === 'warning'), ...roots, ...findings];
  return ordered.flatMap(withConsequences);
}
