export interface AuthorizedKey {
  readonly options: readonly string[];
  readonly type: string;
  readonly key: string;
  readonly comment: string;
}

const KEY_LINE =
  /^(?:((?:[^\s"]|"(?:\\.|[^"\\])*")+)\s+)??((?:sk-)?(?:ssh|ecdsa)-[\w@.-]+|rsa-sha2-\d+)\s+(\S+)\s*(.*)$/s;

/** Splits at commas outside quotes. */
export function parseOptions(text: string): string[] {
  return text.match(/(?:[^,"]|"(?:\\.|[^"\\])*")+/g) ?? [];
}

export function parseAuthorizedKey(line: string): AuthorizedKey | undefined {
  const match = line.trimStart().startsWith('#') ? null : KEY_LINE.exec(line.trim());
  return match
    ? { options: parseOptions(match[1] ?? ''), type: match[2]!, key: match[3]!, comment: match[4]! }
    : undefined;
}

function format({ options, type, key, comment }: AuthorizedKey): string {
  return `${options.length > 0 ? `${options.join(',')} ` : ''}${type} ${key} ${comment}`;
}

/** The order of options makes no difference. */
function isSame(a: AuthorizedKey, b: AuthorizedKey): boolean {
  return format({ ...a, options: a.options.toSorted() }) === format({ ...b, options: b.options.toSorted() });
}

/** A key that differs in options or comment moves to the end. Lines that are not touched stay as they are. */
export function withKeys(lines: readonly string[], wanted: readonly AuthorizedKey[], exclusive: boolean): string[] {
  const pending = new Map(wanted.map((entry) => [entry.key, entry]));
  const named = new Set(pending.keys());
  const kept = lines.filter((line) => {
    const entry = parseAuthorizedKey(line);
    if (!entry || !named.has(entry.key)) return !exclusive;
    const replacement = pending.get(entry.key);
    return replacement !== undefined && isSame(entry, replacement) && pending.delete(entry.key);
  });
  return [...kept, ...Array.from(pending.values(), format)];
}

export function withoutKeys(lines: readonly string[], unwanted: readonly AuthorizedKey[]): string[] {
  return lines.filter((line) => !unwanted.some(({ key }) => key === parseAuthorizedKey(line)?.key));
}
