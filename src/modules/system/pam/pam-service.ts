// The rules of a file in /etc/pam.d. What a task does not concern keeps its spelling.
import { ModuleFailure } from '../../../engine/module.js';
import { words } from '../../support/system-tools.js';

export interface PamRule {
  readonly type: string;
  readonly control: string;
  readonly module: string;
  readonly arguments: readonly string[];
}

/** A line, with those that continue it. */
export interface PamLine {
  readonly text: string;
  readonly rule?: PamRule;
  readonly comment?: string | undefined;
}

export interface PamEdit {
  readonly state: 'updated' | 'before' | 'after' | 'args_present' | 'args_absent' | 'absent';
  readonly target: Omit<PamRule, 'arguments'>;
  /** The fields that the task gives. For `before` and `after`, all but the arguments are there. */
  readonly wanted: Partial<PamRule>;
}

const RULE = /^\s*(-?(?:account|auth|password|session))\s+(\[[^\]]*\]|\S+)\s+([^\s#]+)([^#]*)(#.*)?/i;
const CONTROLS = words('required requisite sufficient optional include substack definitive');
const ACTION = /^[a-z_]+=(ignore|bad|die|ok|done|reset|\d+)$/;

const tidyControl = (control: string): string => words(control.replace(/\s*([=[\]])\s*/g, '$1')).join(' ');
const keyOf = (argument: string): string => argument.split('=')[0]!;

/** An argument in brackets may hold blanks. */
export function splitArguments(text: string): string[] {
  return text.match(/(?:\[(?:\\\]|[^\]])*\]|\S)+/g) ?? [];
}

export function checkControl(control: string): void {
  const actions = /^\[(.+)\]$/.exec(tidyControl(control))?.[1];
  if (actions ? words(actions).every((action) => ACTION.test(action)) : CONTROLS.includes(control)) return;
  throw new ModuleFailure(
    `The control '${control}' is not valid: use ${CONTROLS.join(', ')}, or a list such as [success=1 default=ignore]`,
  );
}

export function parseService(text: string): PamLine[] {
  return (text.match(/(?:[^\n#]*\\\n)*(?:[^\n]*\n|[^\n]+)|[^]+/g) ?? []).map((line) => {
    const [, type, control = '', module = '', rest = '', comment] = RULE.exec(line.replaceAll('\\\n', ' ')) ?? [];
    if (!type) return { text: line };
    return {
      text: line,
      comment,
      rule: { type, control: tidyControl(control), module, arguments: splitArguments(rest) },
    };
  });
}

function lineFor(rule: PamRule, comment?: string): PamLine {
  const fields = [rule.type.padEnd(10), tidyControl(rule.control), rule.module, ...rule.arguments, comment];
  return { text: `${fields.filter(Boolean).join(' ')}\n`, rule, comment };
}

function isRule({ rule }: PamLine, { type, control, module }: Partial<PamRule>): boolean {
  return (
    rule !== undefined && rule.type === type && rule.control === tidyControl(control ?? '') && rule.module === module
  );
}

function editedRule(rule: PamRule, { state, wanted }: PamEdit): PamRule {
  const given = wanted.arguments ?? [];
  if (state === 'updated') return { ...rule, ...wanted };
  if (state === 'args_absent') return { ...rule, arguments: rule.arguments.filter((each) => !given.includes(each)) };
  const kept = rule.arguments.map((argument) =>
    given.includes(argument)
      ? argument
      : (given.findLast((each) => each.includes('=') && keyOf(each) === keyOf(argument)) ?? argument),
  );
  return { ...rule, arguments: [...kept, ...new Set(given.filter((each) => !kept.includes(each)))] };
}

/** What takes the place of one line that the task names. */
function replacement(lines: readonly PamLine[], index: number, edit: PamEdit): PamLine[] {
  const line = lines[index]!;
  const { state, wanted } = edit;
  if (state === 'absent') return [];
  if (state !== 'before' && state !== 'after') {
    const edited = lineFor(editedRule(line.rule!, edit), line.comment);
    return [edited.text === lineFor(line.rule!, line.comment).text ? line : edited];
  }
  const beyond = state === 'before' ? lines.slice(0, index).reverse() : lines.slice(index + 1);
  const neighbour = beyond.find(({ text }) => !/^\s*(#|$)/.test(text));
  if (neighbour && isRule(neighbour, wanted)) return [line];
  const added = lineFor({ arguments: [], ...wanted } as PamRule);
  return state === 'before' ? [added, line] : [{ ...line, text: line.text.replace(/\n?$/, '\n') }, added];
}

/** The edited text, and how many rules were changed, added or removed. */
export function editService(text: string, edit: PamEdit): { text: string; count: number } {
  const lines = parseService(text);
  const edited = lines.map((line, index) => (isRule(line, edit.target) ? replacement(lines, index, edit) : [line]));
  return {
    text: edited.flatMap((group) => group.map((line) => line.text)).join(''),
    count: edited.filter((group, index) => group.length !== 1 || group[0] !== lines[index]).length,
  };
}
