import { format, resolveConfig } from 'prettier';
import { LEFT_OUT, REFUSED } from '../../src/cluster/spec/unsupported.js';
import { clusterVariables, hostVariables, type Variable } from '../../src/cluster/spec/variables.js';
import { packageFile } from '../../src/core/package-files.js';

export const PAGE = packageFile('docs/variables.md');

function table(variables: Readonly<Record<string, Variable>>): string {
  const rows = Object.entries(variables).map(([name, { kind, meaning, default: value }]) => {
    const shown = value === undefined ? '' : `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
    const choices = kind.expected.startsWith('one of') ? `: ${kind.expected}` : '';
    return `| \`${name}\` | ${shown} | ${meaning}${choices} |`;
  });
  return ['| Variable | Default | Meaning |', '| - | - | - |', ...rows].join('\n');
}

const listed = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(', ');

export async function variablesPage(): Promise<string> {
  const text = `# Variables

<!-- Generated from the declarations by \`npm run docs\`. -->

Names are kubespray's, unless they start with \`tsprov_\`. An empty string or null means unset. Versions and download
locations are under [Downloads](cluster.md#downloads). A variable that is on neither page has no effect.

## For the whole cluster

These are read on the control-plane hosts, which must agree.

${table(clusterVariables)}

## For each host

${table(hostVariables)}

## Not supported

A value other than kubespray's default is an error for ${listed(Object.keys(REFUSED))}.

Turning one of these on gives a warning, and the cluster is built without it: ${listed(LEFT_OUT)}.
`;
  return format(text, { ...(await resolveConfig(PAGE)), filepath: PAGE, proseWrap: 'always' });
}
