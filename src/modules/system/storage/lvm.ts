import { sh, type Command } from '../../../transport/command.js';
import { nonEmptyLines, type ToolOutput } from '../../../transport/probe.js';
import { checked, requireTool } from '../../support/system-tools.js';

/** A report of `pvs`, `vgs` or `lvs`. Each lists everything: asked by name, they fail alike for "none" and for a fault. */
export interface Report<Field extends string> {
  readonly question: Command;
  rows(answer: ToolOutput): Record<Field, string>[];
}

export function lvmReport<const Field extends string>(program: string, fields: readonly Field[]): Report<Field> {
  return {
    question: sh`${program} --noheadings --nosuffix --units b --separator ';' -o ${fields.join(',')}`,
    rows: (answer) =>
      nonEmptyLines(checked(requireTool(program, answer), `${program} failed: `).stdout).map((line) => {
        const values = line.trim().split(';');
        return Object.fromEntries(fields.map((field, index) => [field, values[index] ?? ''])) as Record<Field, string>;
      }),
  };
}
