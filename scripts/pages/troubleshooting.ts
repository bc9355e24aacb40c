import { format, resolveConfig } from 'prettier';
import { CODES_BY_AREA } from '../../src/core/codes/index.js';
import { NEVER_WAIVED } from '../../src/cluster/checks/check.js';
import type { CodeTable } from '../../src/core/codes/table.js';
import { packageFile } from '../../src/core/package-files.js';

export const PAGE = packageFile('docs/troubleshooting.md');

const INTRODUCTION = `# Troubleshooting

<!-- Generated from the checks' code tables by \`npm run docs\`. -->

Every problem that tsprov reports has a code, which is never renamed. [\`tsprov doctor\`](doctor.md) finds them, and
shows each root cause above its consequences. \`tsprov_waive: [CODE]\` turns a check's error into a warning, except for
${NEVER_WAIVED.map((code) => `\`${code}\``).join(', ')}.
`;

const NEVER_REPORTED = `## Faults that have no finding

Other installers have these. tsprov avoids them, so it never reports their codes.

| Code | Why not |
| --- | --- |
| \`bastion-not-used\` | Every command logs in by one path. |
| \`first-node-dependency\` | Members are known by their IDs, and any healthy host serves. |
| \`run-slow-at-scale\` | Hosts are worked on side by side, and \`--limit\` only reads the others. |
`;

function section([title, table]: [string, CodeTable]): string {
  const entries = Object.keys(table)
    .sort()
    .map((code) => `### \`${code}\`\n\n${table[code]!.meaning}\n\n**Fix:** ${table[code]!.fix}\n`);
  return [`## ${title}\n`, ...entries].join('\n');
}

export async function troubleshootingPage(): Promise<string> {
  const text = [INTRODUCTION, ...Object.entries(CODES_BY_AREA).map(section), NEVER_REPORTED].join('\n');
  return format(text, { ...(await resolveConfig(PAGE)), filepath: PAGE, proseWrap: 'always' });
}
