// Finds known texts however they are escaped, quoted, folded or indented, and however often. Both the text and what is
// looked for are reduced to a skeleton, which lacks everything that those steps add or change.

export type Span = readonly [start: number, end: number];

/** Shorter text would match all over the logs. Where it stands under a secret's name, it is removed all the same. */
const SHORTEST_SECRET = 4;
/** One line of several is looked for by itself too, since a template may put anything between them. */
const SHORTEST_LINE = 8;
/** This much of a text's start gives it away, even if a message has cut off the rest. */
const TELLING_START = 48;

const SYNTAX =
  /\\+(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|[0abefnrtvLNP_])?|[\s\p{Cc}'"]+|\$(?:[\\$]*\$)?|%+|&(?:amp;)*(lt;|gt;|quot;|apos;|#3[49];|#x27;)?/gu;
const DROPPED = /[\s\p{Cc}'"\\]/u;
const QUOTING = /['"\\]/;
const ENTITIES: Readonly<Record<string, string>> = { 'lt;': '<', 'gt;': '>' };

interface Needle {
  readonly text: string;
  readonly skeleton: string;
}

/** What stays of one match of `SYNTAX`. */
function remainder(found: string, byte?: string, unit?: string, point?: string, entity?: string): string {
  if (entity) return ENTITIES[entity] ?? '';
  const code = byte ?? unit ?? point;
  const character = code ? String.fromCodePoint(parseInt(code, 16)) : found[0]!;
  return DROPPED.test(character) ? '' : character;
}

function skeletonOf(text: string): string {
  return text.replace(SYNTAX, remainder);
}

/** For each character of the skeleton, where it starts and ends in the text. */
function originsOf(text: string, length: number): { starts: Uint32Array; ends: Uint32Array } {
  const [starts, ends] = [new Uint32Array(length), new Uint32Array(length)];
  let [next, offset] = [0, 0];
  const keep = (start: number, end: number): void => {
    starts[next] = start;
    ends[next++] = end;
  };
  for (const { 0: found, 1: byte, 2: unit, 3: point, 4: entity, index } of text.matchAll(SYNTAX)) {
    for (; offset < index; offset++) keep(offset, offset + 1);
    offset += found.length;
    for (let left = remainder(found, byte, unit, point, entity).length; left > 0; left--) keep(index, offset);
  }
  for (; offset < text.length; offset++) keep(offset, offset + 1);
  return { starts, ends };
}

function encodingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inUrl = bytes
    .toString('latin1')
    .replace(/[^\w.~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
  const inBase64 = [secret, `${secret}\n`].map((text) => Buffer.from(text).toString('base64'));
  return [inUrl, inUrl.replaceAll('%2F', '/'), inUrl.replaceAll('%20', '+'), ...inBase64];
}

function needlesOf(secret: string): Needle[] {
  if (secret.length < SHORTEST_SECRET) return [];
  const lines = secret
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_LINE);
  const texts = new Set([secret, JSON.stringify(secret).slice(1, -1), ...lines, ...encodingsOf(secret)]);
  return Array.from(texts, (text) => ({ text, skeleton: skeletonOf(text) }));
}

function* occurrences(text: string, part: string): Generator<number> {
  for (let at = part ? text.indexOf(part) : -1; at >= 0; at = text.indexOf(part, at + part.length)) yield at;
}

/** Takes in the quotes at the needle's own ends. Undefined if the skeletons agree only by chance. */
function confirmed(text: string, [start, end]: Span, needle: Needle): Span | undefined {
  const inner = text.slice(start, end);
  // "admin" is not in "bad mind".
  if (/\s/.test(inner) && !inner.includes('\\') && !/\s/.test(needle.text)) return undefined;
  if (QUOTING.test(needle.text[0]!)) while (QUOTING.test(text.charAt(start - 1))) start--;
  if (QUOTING.test(needle.text.at(-1)!)) while (QUOTING.test(text.charAt(end))) end++;
  return needle.skeleton.length >= SHORTEST_SECRET || end - start >= needle.text.length ? [start, end] : undefined;
}

/** A vault may hold thousands of texts, and most of what is searched is one short line. */
function needleIndex(needles: readonly Needle[]): (text: string, skeleton: string) => Iterable<Needle> {
  const byStart = new Map<string, Needle[]>();
  for (const needle of needles) {
    for (const form of new Set([needle.text, needle.skeleton])) {
      const start = form.length < SHORTEST_SECRET ? '' : form.slice(0, SHORTEST_SECRET);
      if (!byStart.has(start)) byStart.set(start, []);
      byStart.get(start)!.push(needle);
    }
  }
  return (text, skeleton) => {
    if (text.length > needles.length) return needles;
    const starts = new Set(['']);
    for (const form of [text, skeleton])
      for (let at = 0; at < form.length; at++) starts.add(form.slice(at, at + SHORTEST_SECRET));
    return new Set([...starts].flatMap((start) => byStart.get(start) ?? []));
  };
}

/** Prepares the search once. It gives the places of the secrets in a text, in order and without overlaps. */
export function secretFinder(secrets: readonly string[]): (text: string) => Span[] {
  const needles = secrets.flatMap(needlesOf);
  if (needles.length === 0) return () => [];
  const candidatesFor = needleIndex(needles);
  return (text) => {
    const skeleton = skeletonOf(text);
    let origins: ReturnType<typeof originsOf> | undefined;
    const spans: Span[] = [];
    for (const needle of candidatesFor(text, skeleton)) {
      for (const at of occurrences(text, needle.text)) spans.push([at, at + needle.text.length]);
      for (const at of occurrences(skeleton, needle.skeleton.slice(0, TELLING_START))) {
        let length = 1;
        while (length < needle.skeleton.length && skeleton[at + length] === needle.skeleton[length]) length++;
        origins ??= originsOf(text, skeleton.length);
        const span = confirmed(text, [origins.starts[at]!, origins.ends[at + length - 1]!], needle);
        if (span) spans.push(span);
      }
    }
    return merged(spans);
  };
}

function merged(spans: readonly Span[]): Span[] {
  const joined: [number, number][] = [];
  for (const [start, end] of spans.toSorted(([left], [right]) => left - right)) {
    const last = joined.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}
