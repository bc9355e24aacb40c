import { sh, type Command } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';

export interface Account {
  readonly name: string;
  readonly uid: number;
  readonly gid: number;
  readonly comment: string;
  readonly home: string;
  readonly shell: string;
}

export interface Group {
  readonly name: string;
  readonly gid: number;
  readonly members: readonly string[];
}

/** Days are kept as written: an empty field means "not set". */
export interface Shadow {
  readonly isMissing?: boolean;
  readonly hash: string;
  readonly minDays: string;
  readonly maxDays: string;
  readonly warnDays: string;
  readonly inactiveDays: string;
  readonly expiryDay: string;
}

type Database = 'passwd' | 'group' | 'shadow';

/** Prints entries, from the files alone where there is no getent. Callers pick theirs by name. */
export function lookUp(database: Database, ...keys: string[]): Command {
  return sh`if command -v getent >/dev/null; then getent -- ${database} ${keys}; else cat /etc/${database}; fi`;
}

/** As `lookUp`, but under `local` from the host's own files alone. */
export function lookUpFor({ local }: { readonly local: boolean }, database: Database, name: string): Command {
  return local ? sh`grep -F -e ${`${name}:`} /etc/${database}` : lookUp(database, name);
}

function rows(text: string): string[][] {
  return nonEmptyLines(text).map((line) => line.split(':'));
}

export function parseAccount(text: string, name: string): Account | undefined {
  const row = rows(text).find(([first]) => first === name);
  if (!row) return undefined;
  const [, , uid, gid, comment = '', home = '', shell = ''] = row;
  return { name, uid: Number(uid), gid: Number(gid), comment, home, shell };
}

export function parseGroups(text: string): Group[] {
  return rows(text).map(([name = '', , gid, members]) => ({
    name,
    gid: Number(gid),
    members: members ? members.split(',') : [],
  }));
}

export function parseShadow(text: string, name: string): Shadow {
  const row = rows(text).find(([first]) => first === name) ?? [];
  const [, hash = '', , minDays = '', maxDays = '', warnDays = '', inactiveDays = '', expiryDay = ''] = row;
  return { ...(row.length === 0 && { isMissing: true }), hash, minDays, maxDays, warnDays, inactiveDays, expiryDay };
}

/** Overrides of login.defs for useradd and groupadd, such as `-K UID_MIN=2000`. */
export function loginDefaults(settings: Readonly<Record<string, string | number | undefined>>): string[] {
  return Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : ['-K', `${key}=${value}`]));
}

/** A user and their login group, for `chown`. That of uutils leaves the group alone when given `NAME:`. */
export function ownership(name: string): Command {
  return sh`${name}:"$(id -g -- ${name})"`;
}
