import { homedir } from 'node:os';
import { resolve } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ReadContext {
  /** What a relative path starts from: the folder of ansible.cfg, or the working folder for a variable. */
  readonly base: string;
  readonly cwd: string;
  readonly env: Environment;
}

export interface SettingType<T> {
  /** Completes "must be ...". */
  readonly expected: string;
  /** Undefined if the text is no such value. */
  read(text: string, context: ReadContext): T | undefined;
}

export interface SettingNames {
  /** `section.key` in ansible.cfg. Of several that are set, the last wins. */
  readonly keys: readonly string[];
  readonly variables: readonly string[];
}

export interface Setting<T> extends SettingNames {
  readonly type: SettingType<T>;
  /** As it would be written in ansible.cfg. */
  readonly fallback: string | undefined;
}

/** Sorts a blank-separated list into keys of ansible.cfg and environment variables. */
export function settingNames(names: string): SettingNames {
  const words = names.split(' ');
  return { keys: words.filter((word) => word.includes('.')), variables: words.filter((word) => !word.includes('.')) };
}

export function setting<T>(names: string, type: SettingType<T>, fallback: string): Setting<T> {
  return { ...settingNames(names), type, fallback };
}

export function optional<T>(names: string, type: SettingType<T>): Setting<T | undefined> {
  return { ...settingNames(names), type, fallback: undefined };
}

/** Expands `~` and `$NAME`, and makes the path absolute. */
export function expandPath(path: string, { base, cwd, env }: ReadContext): string {
  const expanded = path
    .replaceAll('{{CWD}}', () => cwd)
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (all, bare?: string, braced?: string) => env[bare ?? braced ?? ''] ?? all)
    .replace(/^~(?=\/|$)/, () => env['HOME'] ?? homedir());
  return resolve(base, expanded);
}

function unquote(written: string): string {
  return /^(["'])(.*)\1$/s.exec(written)?.[2] ?? written;
}

function items(written: string, separator: string): string[] {
  return written
    .split(separator)
    .map((item) => unquote(item.trim()))
    .filter((item) => item !== '');
}

export const text: SettingType<string> = { expected: 'text', read: unquote };

export const list: SettingType<readonly string[]> = { expected: 'a list', read: (written) => items(written, ',') };

export const integer: SettingType<number> = {
  expected: 'a whole number',
  read: (written) => (/^[-+]?\d+$/.test(written.trim()) ? Number(written) : undefined),
};

export const limit: SettingType<number> = {
  expected: 'a whole number or all',
  read: (written, context) => (unquote(written) === 'all' ? Infinity : integer.read(written, context)),
};

export const flag: SettingType<boolean> = {
  expected: 'true or false',
  read(written) {
    const word = written.trim().toLowerCase();
    if (['y', 'yes', 'on', '1', 'true', 't'].includes(word)) return true;
    return ['n', 'no', 'off', '0', 'false', 'f', ''].includes(word) ? false : undefined;
  },
};

export const path: SettingType<string> = {
  expected: 'a path',
  read: (written, context) => expandPath(unquote(written), context),
};

export function paths(separator: string): SettingType<readonly string[]> {
  return {
    expected: 'a list of paths',
    read: (written, context) => items(written, separator).map((item) => expandPath(item, context)),
  };
}

export function oneOf<const T extends string>(...choices: T[]): SettingType<T> {
  return {
    expected: choices.join(' or '),
    read: (written) => choices.find((choice) => choice === unquote(written).replace(/^ansible\.builtin\./, '')),
  };
}
