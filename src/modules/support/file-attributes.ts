import type { ArgumentSpecs } from '../../engine/argument-spec.js';
import { ModuleFailure, type Diff } from '../../engine/module.js';
import { Command, script, sh } from '../../transport/command.js';
import type { Host } from '../../transport/host.js';
import type { Value } from '../../values/value.js';
import { resolveMode } from './file-mode.js';
import { formatMode, HAS_SELINUX, parseStatus, SET_STATUS_FORMAT, type FileStatus } from './file-status.js';
import { operand } from './host-path.js';
import { mustSucceed } from './must-succeed.js';
import type { FileEntry } from './read-path.js';

/** The options that every module that makes a file has. */
export const fileAttributeArguments = {
  mode: { type: 'raw' },
  owner: { type: 'str' },
  group: { type: 'str' },
  seuser: { type: 'str' },
  serole: { type: 'str' },
  setype: { type: 'str' },
  selevel: { type: 'str' },
  attributes: { type: 'str', aliases: ['attr'] },
  unsafe_writes: { type: 'bool', default: false },
} as const satisfies ArgumentSpecs;

/** A module's arguments serve as they are. */
export interface FileAttributes {
  /** A bigint, octal digits such as `'0644'`, or symbolic. */
  readonly mode?: Value | undefined;
  readonly owner?: string | undefined;
  readonly group?: string | undefined;
  readonly seuser?: string | undefined;
  readonly serole?: string | undefined;
  readonly setype?: string | undefined;
  readonly selevel?: string | undefined;
  readonly attributes?: string | undefined;
}

export interface AttributeChange {
  readonly name: 'owner' | 'group' | 'mode' | 'secontext' | 'attributes';
  readonly before: string;
  readonly after: string;
  /** Exits the script if it fails. */
  readonly command: Command;
}

const LABEL_PARTS = [
  ['seuser', '-u'],
  ['serole', '-r'],
  ['setype', '-t'],
  ['selevel', '-l'],
] as const;

/** The permission bits that the entry is to have, whether it exists or is about to be made. */
export function wantedMode(entry: FileEntry, { mode }: FileAttributes, isDirectory = false): number {
  const { status, umask } = entry;
  const current = status?.mode ?? (isDirectory ? 0o777 : 0o666) & ~umask;
  if (mode === undefined || mode === null) return current;
  return resolveMode(mode, { mode: current, isDirectory: isDirectory || status?.type === 'directory', umask });
}

/** GNU chmod keeps a folder's set-ID bits unless the mode has five digits. */
export function chmodCommand(mode: number, file: Command): Command {
  return sh`chmod ${mode.toString(8).padStart(5, '0')} ${file} || exit`;
}

export function chownCommand({ owner, group }: FileAttributes, file: Command): Command | undefined {
  if (!owner && !group) return undefined;
  return sh`chown -h -- ${`${owner ?? ''}${group ? `:${group}` : ''}`} ${file} || exit`;
}

/** `_default` asks for the policy's label, to which the other parts are then applied. */
export function labelCommand(wanted: FileAttributes, file: Command): Command | undefined {
  const given = LABEL_PARTS.filter(([name]) => wanted[name]);
  if (given.length === 0) return undefined;
  const options = given.flatMap(([name, option]) => (wanted[name] === '_default' ? [] : [option, wanted[name]!]));
  const steps = script([
    options.length < given.length * 2 ? sh`restorecon -F ${file} || exit` : undefined,
    options.length > 0 ? sh`chcon -h ${options} ${file} || exit` : undefined,
  ]);
  return sh`if ${new Command(HAS_SELINUX)}; then ${steps}; fi`;
}

export function flagsCommand({ attributes }: FileAttributes, file: Command): Command | undefined {
  if (!attributes) return undefined;
  if (!/^[-+=]?[A-Za-z]*$/.test(attributes)) throw new ModuleFailure(`attributes is not for chattr: ${attributes}`);
  return sh`chattr ${/^[-+=]/.test(attributes) ? attributes : `=${attributes}`} ${file} || exit`;
}

/** Gives a file or folder that the same script has just made all that is wanted. */
export function initialAttributes(entry: FileEntry, wanted: FileAttributes, isDirectory: boolean): Command {
  const file = sh`${operand(entry.path)}`;
  const hasMode = wanted.mode !== undefined && wanted.mode !== null;
  return script([
    labelCommand(wanted, file),
    chownCommand(wanted, file),
    hasMode ? chmodCommand(wantedMode(entry, wanted, isDirectory), file) : undefined,
    flagsCommand(wanted, file),
  ]);
}

/** What differs on an existing entry, in the order in which it must be set. */
export function attributeChanges(entry: FileEntry, wanted: FileAttributes): AttributeChange[] {
  const { status } = entry;
  if (!status) return [];
  const file = sh`${operand(entry.path)}`;
  const changes: AttributeChange[] = [];
  const note = (name: AttributeChange['name'], before: string, after: string, command: Command | undefined): void => {
    if (command && before !== after) changes.push({ name, before, after, command });
  };
  if (status.label) note('secontext', status.label, wantedLabel(status.label, wanted), labelCommand(wanted, file));
  const { owner, group } = wanted;
  if (owner) note('owner', identity(owner, status.owner, status.uid), owner, chownCommand({ owner }, file));
  if (group) note('group', identity(group, status.group, status.gid), group, chownCommand({ group }, file));
  if (status.type === 'link') return changes;

  const mode = wantedMode(entry, wanted);
  // chown clears the set-ID bits, so a mode that was asked for is set again after it.
  const clearedByChown = changes.length > 0 && (mode & 0o6000) !== 0 && Boolean(wanted.mode);
  note(
    'mode',
    formatMode(clearedByChown ? status.mode & 0o1777 : status.mode),
    formatMode(mode),
    chmodCommand(mode, file),
  );
  const flags = entry.flags ?? '';
  if (wanted.attributes) note('attributes', flags, wantedFlags(flags, wanted.attributes), flagsCommand(wanted, file));
  return changes;
}

function identity(wanted: string, name: string | undefined, id: number): string {
  return wanted === String(id) ? wanted : (name ?? String(id));
}

function wantedLabel(label: string, wanted: FileAttributes): string {
  const [user, role, type, ...level] = label.split(':');
  const current = [user, role, type, level.join(':')];
  return LABEL_PARTS.flatMap(([name], index) => wanted[name] || current[index] || []).join(':');
}

function wantedFlags(current: string, wanted: string): string {
  const letters = wanted.replace(/^[-+=]/, '').split('');
  // `e` tells how the file is stored, and is not the user's to remove.
  const keeps = (letter: string): boolean =>
    wanted.startsWith('-')
      ? !letters.includes(letter)
      : wanted.startsWith('+') || letter === 'e' || letters.includes(letter);
  const added = wanted.startsWith('-') ? [] : letters.filter((letter) => !current.includes(letter));
  return [...current.split('').filter(keeps), ...added].join('');
}

type NamedChange = Readonly<Record<'name' | 'before' | 'after', string>>;

/** The path and its changed attributes, before and after. */
export function attributeSides(
  path: string,
  changes: readonly NamedChange[],
): Record<'before' | 'after', Record<string, string>> {
  const side = (which: 'before' | 'after'): Record<string, string> => {
    const fields = [...changes.map((change) => [change.name, change[which]] as const), ['path', path] as const];
    return Object.fromEntries(fields.toSorted(([a], [b]) => a.localeCompare(b)));
  };
  return { before: side('before'), after: side('after') };
}

export function attributeDiff(path: string, changes: readonly NamedChange[]): Diff[] {
  return changes.length === 0 ? [] : [sidesDiff(attributeSides(path, changes))];
}

export function sidesDiff({ before, after }: Readonly<Record<'before' | 'after', object>>): Diff {
  return { before: `${JSON.stringify(before, null, 4)}\n`, after: `${JSON.stringify(after, null, 4)}\n` };
}

/** Runs commands that change a path, and returns its status afterwards, in one round trip. */
export async function changePath(
  host: Host,
  path: string,
  commands: readonly (Command | undefined)[],
): Promise<FileStatus> {
  const report = sh`${new Command(SET_STATUS_FORMAT)}; stat -c "$format" ${operand(path)}`;
  const result = await host.run(script([...commands, report]), { mayLeaveProcesses: false });
  return parseStatus(mustSucceed(result, `change ${path}`).stdout);
}

/** Whether changes that looked necessary had an effect: two names may share an ID, and `_default` may hold already. */
export function tookEffect(changes: readonly AttributeChange[], before: FileStatus, after: FileStatus): boolean {
  const fields = ['uid', 'gid', 'mode', 'label'] as const;
  return changes.some(({ name }) => name === 'attributes') || fields.some((field) => before[field] !== after[field]);
}
