import { relative } from 'node:path';
import { REMARKS } from '../../cluster/spec/support/remarks.js';
import type { SortedVariable, Status } from '../../cluster/spec/support/sort.js';
import type { Finding } from '../../core/findings.js';
import type { MigrateOutcome } from '../../operations/migrate.js';
import { oneLine, table, type Paint, type Tone } from '../style.js';
import { formatFindings } from './findings.js';

const COUNTED: Readonly<Record<Status, string>> = {
  honoured: 'honoured',
  default: 'default',
  'no-effect': 'without effect',
  unknown: 'unknown',
  unsupported: 'not supported',
};

type Section = readonly [heading: string, tone: Tone, count: number, lines: readonly string[]];

function place(source: string | null): string {
  if (source === null) return '-e';
  const short = relative(process.cwd(), source);
  return short.startsWith('..') ? source : short;
}

/** The variables that share a note are one entry, with the note below them. */
function entries(
  variables: readonly SortedVariable[],
  paint: Paint,
  titleOf: (variable: SortedVariable) => string = ({ name }) => name,
): string[] {
  const rows = table(
    variables.map((variable) =>
      [titleOf(variable), place(variable.source), variable.nearest ? `did you mean ${variable.nearest}?` : ''].map(
        oneLine,
      ),
    ),
  );
  const notes = [...new Set([null, ...variables.map(({ note }) => note)])];
  return notes.flatMap((note) => [
    ...rows.filter((_, index) => variables[index]!.note === note).map((row) => `  ${row}`),
    ...(note === null ? [] : [`    ${paint('dim', oneLine(note))}`]),
  ]);
}

function waiverLines(refused: readonly SortedVariable[], variables: readonly SortedVariable[]): string[] {
  const names = [...new Set(refused.map(({ name }) => name))].join(', ');
  const stated = variables.find(({ name, status }) => name === 'tsprov_waive' && status === 'honoured');
  return stated
    ? [
        `  To build the cluster without them, add these to tsprov_waive at ${oneLine(place(stated.source))}:`,
        `    ${names}`,
      ]
    : ['  To build the cluster without them, write this in the group_vars of all:', `    tsprov_waive: [${names}]`];
}

function needingAction({ variables, findings }: MigrateOutcome, paint: Paint): Section[] {
  const isAbout = (found: Finding, { name, source }: SortedVariable): boolean =>
    found.code === 'variable-unsupported' && found.variable === name && found.source === source;
  const findingOf = (variable: SortedVariable): Finding | undefined =>
    findings.find((found) => isAbout(found, variable));
  const unsupported = variables.filter(({ status }) => status === 'unsupported');
  const [refused = [], leftOut = []] = ['error', 'warning'].map((severity) =>
    unsupported.filter((variable) => findingOf(variable)?.severity === severity),
  );
  const others = findings.filter((found) => !unsupported.some((variable) => isAbout(found, variable)));
  const reported = (heading: string, tone: Tone, severity: Finding['severity']): Section => {
    const members = others.filter((found) => found.severity === severity);
    return [heading, tone, members.length, formatFindings(members, paint).map((line) => `  ${line}`)];
  };
  const differing = variables.filter(
    ({ status, name, note }) => status === 'honoured' && note === REMARKS.get(name)?.note,
  );
  const unknown = variables.filter(({ status }) => status === 'unknown');
  const refusals = entries(refused, paint, (variable) => findingOf(variable)!.message);
  return [
    reported('Errors', 'red', 'error'),
    ['Refused', 'red', refused.length, [...refusals, ...waiverLines(refused, variables)]],
    ['Left out', 'yellow', leftOut.length, entries(leftOut, paint)],
    ['Not as under kubespray', 'yellow', differing.length, entries(differing, paint)],
    ['Unknown', 'yellow', unknown.length, entries(unknown, paint)],
    reported('Warnings', 'yellow', 'warning'),
  ];
}

function theRest(variables: readonly SortedVariable[], paint: Paint): Section[] {
  const headings = { honoured: 'Honoured', default: "Kubespray's default anyway", 'no-effect': 'No effect here' };
  return Object.entries(headings).map(([status, heading]) => {
    const members = variables.filter((variable) => variable.status === status);
    return [heading, 'green', members.length, entries(members, paint)];
  });
}

function countByStatus(variables: readonly SortedVariable[]): string {
  return Object.entries(COUNTED)
    .map(([status, counted]) => `${variables.filter((variable) => variable.status === status).length} ${counted}`)
    .join(', ');
}

/** The verdict, what needs action, and with `showsAll` every other variable. */
export function formatMigration(outcome: MigrateOutcome, paint: Paint, showsAll: boolean): string[] {
  const { ok, variables } = outcome;
  const sections = [...needingAction(outcome, paint), ...(showsAll ? theRest(variables, paint) : [])];
  return [
    ok ? paint('green', 'tsprov can use this inventory.') : paint('red', 'apply would refuse this inventory.'),
    ...(variables.length > 0 ? [`${countByStatus(variables)}.${showsAll ? '' : ' --all lists each one.'}`] : []),
    ...sections
      .filter(([, , count]) => count > 0)
      .flatMap(([heading, tone, count, lines]) => ['', paint(tone, `${heading} (${count})`), ...lines]),
  ];
}
