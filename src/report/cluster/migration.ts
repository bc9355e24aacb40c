import { relative } from 'node:path';
import type { SortedVariable, Status } from '../../cluster/spec/support/sort.js';
import { oneLine, table, type Paint, type Tone } from '../style.js';

/** What needs attention comes last, where a terminal leaves it in view. */
const HEADINGS: Readonly<Record<Status, readonly [heading: string, counted: string, tone: Tone]>> = {
  honoured: ['Honoured', 'honoured', 'green'],
  default: ["Kubespray's default anyway", 'default', 'green'],
  'no-effect': ['No effect here', 'without effect', 'cyan'],
  unknown: ['Unknown', 'unknown', 'yellow'],
  unsupported: ['Not supported', 'not supported', 'red'],
};

function place(source: string | null): string {
  if (source === null) return '-e';
  const short = relative(process.cwd(), source);
  return short.startsWith('..') ? source : short;
}

function section(variables: readonly SortedVariable[], paint: Paint): string[] {
  const rows = table(
    variables.map(({ name, source, nearest }) =>
      [name, place(source), nearest ? `did you mean ${nearest}?` : ''].map(oneLine),
    ),
  );
  const notes = [...new Set([null, ...variables.map(({ note }) => note)])];
  return notes.flatMap((note) => [
    ...(note === null ? [] : [`  ${paint('dim', oneLine(note))}`]),
    ...rows.filter((_, index) => variables[index]!.note === note).map((row) => `    ${row}`),
  ]);
}

export function formatSortedVariables(variables: readonly SortedVariable[], paint: Paint): string[] {
  return Object.entries(HEADINGS)
    .flatMap(([status, [heading, , tone]]) => {
      const members = variables.filter((variable) => variable.status === status);
      return members.length === 0
        ? []
        : ['', paint(tone, `${heading} (${members.length})`), ...section(members, paint)];
    })
    .slice(1);
}

export function countByStatus(variables: readonly SortedVariable[]): string {
  return Object.entries(HEADINGS)
    .map(([status, [, counted]]) => `${variables.filter((variable) => variable.status === status).length} ${counted}`)
    .join(', ');
}
