// Every module, filter and command. TSPROV_WIDTH is a regular expression that narrows them, such as '^module (apt|git)$'.
import assert from 'node:assert/strict';
import { printRow } from './measure.js';
import { commandBatches } from './width/commands.js';
import { filterBatch, moduleBatches } from './width/playbooks.js';
import { measureBatch, printRows, printSummary, TOOLS, type Row } from './width/table.js';
import { Target } from './width/target.js';

export async function benchWidth(): Promise<void> {
  const pattern = new RegExp(process.env.TSPROV_WIDTH ?? '');
  const target = new Target();
  const rows: Row[] = [];
  printRow('', ...TOOLS, 'lead', 'growth');
  try {
    for (const batch of [filterBatch(), ...moduleBatches(target), ...commandBatches(target)]) {
      const measured = await measureBatch(batch, pattern);
      printRows(measured);
      rows.push(...measured);
    }
  } finally {
    await target.close();
  }
  assert.ok(
    rows.length > 0,
    `no case matches ${pattern}; names are like 'module apt', 'filter sets union' and 'command plan'`,
  );
  printSummary(rows);
}
