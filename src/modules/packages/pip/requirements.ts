import { nonEmptyLines } from '../../../transport/probe.js';

/** A list given as text was split at every comma, even those of `django>1.0,<2` and `x[a,b]`. */
export function joinRequirements(pieces: readonly string[]): string[] {
  const requirements: string[] = [];
  for (const piece of pieces.flatMap((entry) => entry.split(',')).map((part) => part.trim())) {
    const continues = /^[<>=!]|^~=/.test(piece) || /\[[^\]]*$/.test(requirements.at(-1) ?? '');
    if (piece !== '')
      requirements.push(continues && requirements.length > 0 ? `${requirements.pop()},${piece}` : piece);
  }
  return requirements;
}

function canonicalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

/** Reads `pip list --format=freeze` into versions by name. */
export function parseInstalled(listing: string): Map<string, string> {
  const entries = nonEmptyLines(listing).map((line) => line.split('=='));
  return new Map(entries.map(([name = '', version = '']) => [canonicalName(name), version]));
}

/** Undefined where only pip can tell: for ranges, other spellings of a version, extras, files and URLs. */
export function isInstalled(requirement: string, installed: ReadonlyMap<string, string>): boolean | undefined {
  const match = /^(\w[\w.-]*)(?:==([\w.+]+))?$/.exec(requirement);
  if (!match) return undefined;
  const current = installed.get(canonicalName(match[1]!));
  if (current === undefined) return false;
  return (match[2] ?? current) === current || undefined;
}
