import { PyError } from '../errors.js';
import { controlEscape } from './pattern-reader.js';
import type { Translation } from './translate.js';

/** Text and group numbers, in the order that they are joined. */
export type Replacement = readonly (string | number)[];

/** One match. Offsets count UTF-16 units, so that they can be given to `slice`. */
export class RegexMatch {
  readonly text: string;
  readonly start: number;
  readonly end: number;

  constructor(
    private readonly found: RegExpExecArray,
    private readonly translation: Translation,
  ) {
    this.text = found[0];
    this.start = found.index;
    this.end = found.index + this.text.length;
  }

  /** A group's text, or null if it took no part. */
  group(key: number | string): string | null {
    const group = groupNumber(this.translation, key);
    const text = group === 0 ? this.text : this.found.groups?.[`g${group}`];
    const { forgetfulGroups, unreadableGroups } = this.translation;
    if (unreadableGroups.has(group) || (text === undefined && forgetfulGroups.has(group))) {
      throw new PyError(
        'ValueError',
        `reading group ${key} is not supported: it may be skipped or empty inside a repetition; capture the whole repetition`,
      );
    }
    return text ?? null;
  }

  groups(): (string | null)[] {
    return Array.from({ length: this.translation.groupCount }, (_, index) => this.group(index + 1));
  }

  namedGroups(): Map<string, string | null> {
    return new Map(Array.from(this.translation.groupNames, ([name, group]) => [name, this.group(group)]));
  }

  /** Fills in `\1` and `\g<name>`. */
  expand(template: string | Replacement): string {
    const parts = typeof template === 'string' ? parseReplacement(template, this.translation) : template;
    return parts.map((part) => (typeof part === 'string' ? part : (this.group(part) ?? ''))).join('');
  }
}

function groupNumber(translation: Translation, key: number | string): number {
  const group = typeof key === 'number' ? key : translation.groupNames.get(key);
  if (group === undefined) throw new PyError('IndexError', `unknown group name '${key}'`);
  if (group > translation.groupCount) throw new PyError('IndexError', `invalid group reference ${group}`);
  return group;
}

export function parseReplacement(template: string, translation: Translation): Replacement {
  return template.split(/\\(g<[^>]*>|0[0-7]{0,2}|[0-3][0-7]{2}|\d\d?|[^]|$)/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith('g<')) {
      const key = part.slice(2, -1);
      return groupNumber(translation, /^\d+$/.test(key) ? Number(key) : key);
    }
    if (/^0|^\d{3}/.test(part)) return String.fromCharCode(parseInt(part, 8));
    if (/^\d/.test(part)) return groupNumber(translation, Number(part));
    const control = controlEscape(part);
    if (control !== undefined) return String.fromCharCode(control);
    if (/^[a-zA-Z]?$/.test(part))
      throw new PyError('ValueError', `bad escape \\${part} in the replacement '${template}'`);
    return `\\${part}`;
  });
}
