import { parseReplacement, RegexMatch } from './regex/match.js';
import { translatePattern, type Translation } from './regex/translate.js';

export type { RegexMatch };

export interface RegexOptions {
  readonly ignoreCase?: boolean;
  readonly multiline?: boolean;
  readonly dotAll?: boolean;
}

type Replacer = string | ((match: RegexMatch) => string);

/** A pattern in the syntax of Python's `re`, with the methods and the results of `re.Pattern`. */
export class PythonRegex {
  private readonly anywhere: RegExp;
  private readonly atStart: RegExp;
  private readonly whole: RegExp;
  private readonly nonEmpty: RegExp;

  constructor(private readonly translation: Translation) {
    const { source, flags } = translation;
    this.anywhere = new RegExp(source, `${flags}g`);
    this.atStart = new RegExp(source, `${flags}y`);
    this.whole = new RegExp(`(?:${source})$`, `${flags}y`);
    // All the remaining text can still follow only if nothing was consumed.
    this.nonEmpty = new RegExp(`(?=(?<rest>[^]*))(?:${source})(?!\\k<rest>)`, `${flags}y`);
  }

  get groupCount(): number {
    return this.translation.groupCount;
  }

  search(text: string): RegexMatch | undefined {
    return this.run(this.anywhere, text, 0);
  }

  /** Matches at the start of the text only. */
  match(text: string): RegexMatch | undefined {
    return this.run(this.atStart, text, 0);
  }

  fullmatch(text: string): RegexMatch | undefined {
    return this.run(this.whole, text, 0);
  }

  /** At most `limit` matches, or all of them if it is 0. */
  *finditer(text: string, limit = 0): Generator<RegexMatch> {
    let match = this.search(text);
    for (let count = 0; match && (limit === 0 || count < limit); count++) {
      yield match;
      match = this.after(match, text);
    }
  }

  /** The matches, or their only group, or with several groups a list for each match. */
  findall(text: string): (string | string[])[] {
    return Array.from(this.finditer(text), (match) =>
      this.groupCount > 1 ? match.groups().map((group) => group ?? '') : (match.group(this.groupCount) ?? ''),
    );
  }

  sub(replacement: Replacer, text: string, count = 0): string {
    return this.subn(replacement, text, count)[0];
  }

  subn(replacement: Replacer, text: string, count = 0): [text: string, replacements: number] {
    const replacer = typeof replacement === 'string' ? parseReplacement(replacement, this.translation) : replacement;
    let result = '';
    let position = 0;
    let replacements = 0;
    for (const match of this.finditer(text, count)) {
      result += text.slice(position, match.start);
      result += typeof replacer === 'function' ? replacer(match) : match.expand(replacer);
      position = match.end;
      replacements++;
    }
    return [result + text.slice(position), replacements];
  }

  split(text: string, maxSplit = 0): (string | null)[] {
    const parts: (string | null)[] = [];
    let position = 0;
    for (const match of this.finditer(text, maxSplit)) {
      parts.push(text.slice(position, match.start), ...match.groups());
      position = match.end;
    }
    return [...parts, text.slice(position)];
  }

  private after(previous: RegexMatch, text: string): RegexMatch | undefined {
    const { start, end } = previous;
    if (end > start) return this.run(this.anywhere, text, end);
    // After an empty match Python looks for a longer one at the same place before it moves on.
    const longer = this.translation.mayPreferEmpty ? this.run(this.nonEmpty, text, end) : undefined;
    return longer ?? this.run(this.anywhere, text, end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1));
  }

  private run(expression: RegExp, text: string, position: number): RegexMatch | undefined {
    expression.lastIndex = position;
    const found = expression.exec(text);
    return found ? new RegexMatch(found, this.translation) : undefined;
  }
}

const CACHE_SIZE = 2000;
const compiled = new Map<string, PythonRegex>();

/** Throws a PyError for a pattern that Python rejects, or that cannot be given Python's meaning. */
export function compilePythonRegex(pattern: string, options: RegexOptions = {}): PythonRegex {
  const flags = (options.ignoreCase ? 'i' : '') + (options.multiline ? 'm' : '') + (options.dotAll ? 's' : '');
  const key = `${flags}/${pattern}`;
  let regex = compiled.get(key);
  if (!regex) {
    if (compiled.size >= CACHE_SIZE) compiled.clear();
    compiled.set(key, (regex = new PythonRegex(translatePattern(pattern, flags))));
  }
  return regex;
}

/** Python's `re.escape`. */
export function escapePythonRegex(text: string): string {
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&');
}
