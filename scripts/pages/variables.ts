import { format, resolveConfig } from 'prettier';
import { namesIn, type Section } from '../../src/cluster/spec/support/section.js';
import { SECTIONS } from '../../src/cluster/spec/support/table.js';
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

function sections(all: readonly Section[]): string {
  const items = all.map((section) => {
    const named = namesIn(section).map((name) => {
      const value = section.defaults?.[name]?.[0];
      return `\`${name}\`${value === undefined ? '' : ` (\`${JSON.stringify(value)}\`)`}`;
    });
    const family = section.pattern ? [`names that match \`${section.pattern.source}\``] : [];
    return `- **${section.advice}** ${[...named, ...family].join(', ')}`;
  });
  return items.join('\n');
}

export async function variablesPage(): Promise<string> {
  const text = `# Variables

<!-- Generated from the declarations by \`npm run docs\`. -->

Names are kubespray's, unless they start with \`tsprov_\`. An empty string or null means unset. A version's default is that of
a new cluster with the default Kubernetes: [Versions](versions.md) has the rule, and [Downloads](cluster.md#downloads) the locations. [\`tsprov migrate\`](migrating.md) sorts an inventory by this page.
The settings of a [feature](features.md) that is off are not read.

## For the whole cluster

These are read on the control-plane hosts, which must agree. Those that are also in the next table need only have the same keys.

${table(clusterVariables)}

## For each host

${table(hostVariables)}

## Refused

A value other than kubespray's default is an error, unless \`tsprov_waive\` names the variable. The default is in
brackets, or else empty or false.

${sections(SECTIONS.refused)}

## Left out

A value other than the default gives a warning, and the cluster is built without it.

${sections(SECTIONS['left-out'])}

## Without effect

${sections(SECTIONS['no-effect'])}
`;
  return format(text, { ...(await resolveConfig(PAGE)), filepath: PAGE, proseWrap: 'always' });
}
