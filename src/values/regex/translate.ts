import { addCategory, literalSource, otherCases, setSource, wordBoundarySource } from './characters.js';
import type { CharacterSet } from './characters.js';
import { PatternReader } from './pattern-reader.js';

/** A Python pattern in JavaScript's syntax. Python's group N is the named group `gN`. */
export interface Translation {
  readonly source: string;
  readonly flags: string;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  /** Groups that a later round of a repetition may skip: Python keeps their text, JavaScript forgets it. */
  readonly forgetfulGroups: ReadonlySet<number>;
  /** Groups in a repetition that can go round on no text: only Python counts that last round. */
  readonly unreadableGroups: ReadonlySet<number>;
  /** Whether an empty match can win over a longer one at the same place. */
  readonly mayPreferEmpty: boolean;
}

const MAX_NESTING = 200;
/** Stands among the certain groups for "some text has been consumed". */
const CONSUMED = 0;
const ANCHORS = /\^|\$|\\[AZbB]/y;

/** `flags` holds Python's inline flag letters. */
export function translatePattern(pattern: string, flags: string): Translation {
  return new Translator(pattern, flags).translate();
}

class Translator {
  private readonly reader: PatternReader;
  private readonly groupNames = new Map<string, number>();
  private readonly forgetfulGroups = new Set<number>();
  private readonly unreadableGroups = new Set<number>();
  /** The groups that have matched on every path to the current place. */
  private certainGroups = new Set<number>();
  private groupCount = 0;
  private atomicCount = 0;
  private depth = 0;
  /** Alternatives and lazy quantifiers so far: the places where a shorter match may be tried first. */
  private choices = 0;
  /** JavaScript's `i` flag covers a whole pattern and all of Unicode; short of that, both cases are spelled out. */
  private readonly spellsOutCase: boolean;

  constructor(
    pattern: string,
    private flags: string,
  ) {
    // Up to 3.10, Python takes flags after a leading anchor too.
    this.reader = new PatternReader(pattern.replace(/^(\(\?a\))?\^(\(\?[aimsux]+\))/, '$1$2^'));
    for (let global; (global = this.reader.take(/\(\?([aimsux]+)\)/y)); this.skipFiller()) this.flags += global[1];
    this.spellsOutCase = this.has('a') || /\(\?[-msux]*[ai][-aimsux]*:/.test(pattern);
  }

  translate(): Translation {
    const source = this.alternatives();
    if (!this.reader.atEnd) this.reader.fail('unbalanced parenthesis');
    const { groupCount, groupNames, forgetfulGroups, unreadableGroups } = this;
    const flags = this.has('i') && !this.spellsOutCase ? 'ui' : 'u';
    return {
      source,
      flags,
      groupCount,
      groupNames,
      forgetfulGroups,
      unreadableGroups,
      mayPreferEmpty: this.choices > 0,
    };
  }

  private has(flag: string): boolean {
    return this.flags.includes(flag);
  }

  private skipFiller(): void {
    this.reader.take(this.has('x') ? /(?:[ \t-\r]|#[^\n]*|\(\?#[^)]*\))*/y : /(?:\(\?#[^)]*\))*/y);
  }

  private alternatives(): string {
    const certainBefore = new Set(this.certainGroups);
    const branches = [this.sequence()];
    while (this.reader.skip('|')) {
      const certainSoFar = this.certainGroups;
      this.certainGroups = new Set(certainBefore);
      branches.push(this.sequence());
      this.certainGroups = new Set([...this.certainGroups].filter((group) => certainSoFar.has(group)));
      this.choices++;
    }
    return branches.join('|');
  }

  private sequence(): string {
    let source = '';
    for (this.skipFiller(); !this.reader.atEnd && !this.reader.sees('|') && !this.reader.sees(')'); this.skipFiller()) {
      if (this.reader.quantifier()) this.reader.fail('nothing to repeat');
      const anchor = this.reader.take(ANCHORS);
      source += anchor ? this.anchor(anchor[0]) : this.repeatedAtom();
    }
    return source;
  }

  private anchor(text: string): string {
    if (text === '^') return this.has('m') ? '(?:^|(?<=\\n))' : '^';
    if (text === '$') return this.has('m') ? '(?=\\n|$)' : '(?=\\n?$)';
    if (text === '\\A') return '^';
    return text === '\\Z' ? '$' : wordBoundarySource(text === '\\B', this.has('a'));
  }

  private repeatedAtom(): string {
    const firstGroup = this.groupCount + 1;
    const choicesBefore = this.choices;
    const consumedBefore = this.certainGroups.delete(CONSUMED);
    const atom = this.atom();
    const mayBeEmpty = !this.certainGroups.has(CONSUMED);
    this.skipFiller();
    const quantifier = this.reader.quantifier();
    const [min, max] = quantifier ?? [1, 1];
    if (min === 0) this.certainGroups.delete(CONSUMED);
    if (consumedBefore) this.certainGroups.add(CONSUMED);
    if (!quantifier) return atom;

    if (min > max) this.reader.fail('min repeat greater than max repeat');
    const repeatsOnNothing = mayBeEmpty && max > 1 && max > min;
    if (repeatsOnNothing && this.choices > choicesBefore) {
      this.reader.refuse('a repeated group that may match nothing and holds `|` or a lazy quantifier');
    }
    for (let group = firstGroup; group <= this.groupCount; group++) {
      if (max > 1 && !this.certainGroups.has(group)) this.forgetfulGroups.add(group);
      if (repeatsOnNothing) this.unreadableGroups.add(group);
      if (min === 0 || repeatsOnNothing) this.certainGroups.delete(group);
    }
    return this.quantified(atom, min, max);
  }

  private quantified(atom: string, min: number, max: number): string {
    const lazy = this.reader.skip('?');
    if (lazy) this.choices++;
    // JavaScript's `?` rejects an empty round and so would leave a group unset; an alternative does not.
    const optional = lazy ? `(?:|${atom})` : `(?:${atom}|)`;
    const counted = `(?:${atom}){${min},${max === Infinity ? '' : max}}${lazy ? '?' : ''}`;
    const source = min === 0 && max === 1 ? optional : counted;
    return !lazy && this.reader.skip('+') ? this.atomic(source) : source;
  }

  private atomic(source: string): string {
    const name = `atomic${this.atomicCount++}`;
    return `(?=(?<${name}>${source}))\\k<${name}>`;
  }

  private atom(): string {
    const character = this.reader.next('unexpected end of pattern');
    if (character === '(') return this.group();
    const reference = character === '\\' && this.reader.take(/(?![0-7]{3})[1-9]\d?/y);
    if (reference) return this.backreference(Number(reference[0]));
    this.certainGroups.add(CONSUMED);
    if (character === '[') return this.characterClass();
    if (character === '.') return this.has('s') ? '[^]' : '[^\\n]';
    return character === '\\' ? this.escape() : this.literal(character.codePointAt(0) ?? 0);
  }

  private literal(codePoint: number): string {
    const others = this.otherCases(codePoint, codePoint);
    return others ? `[${literalSource(codePoint)}${others}]` : literalSource(codePoint);
  }

  private otherCases(first: number, last: number): string {
    return this.spellsOutCase && this.has('i') ? otherCases(first, last, this.has('a')) : '';
  }

  private escape(): string {
    const letter = this.reader.next('bad escape (end of pattern)');
    const set: CharacterSet = { members: '', complements: [] };
    if (addCategory(set, letter, this.has('a'))) return setSource(set, false);
    return this.literal(this.reader.escapedCodePoint(letter));
  }

  private backreference(group: number): string {
    if (group > this.groupCount) this.reader.fail(`invalid group reference ${group}`);
    if (!this.certainGroups.has(group)) this.reader.refuse('a reference to a group that may not have matched');
    if (this.spellsOutCase && this.has('i')) this.reader.refuse('a group reference under a local (?i:...) flag');
    return `\\k<g${group}>`;
  }

  private characterClass(): string {
    const negated = this.reader.skip('^');
    const set: CharacterSet = { members: '', complements: [] };
    do {
      const first = this.classMember(set);
      const isRange = this.reader.take(/-(?!\])/y) !== null;
      const last = isRange ? this.classMember(set) : first;
      if (first !== undefined && last !== undefined && first <= last) {
        set.members += literalSource(first) + (isRange ? `-${literalSource(last)}` : '') + this.otherCases(first, last);
      } else if (isRange) this.reader.fail('bad character range');
    } while (!this.reader.skip(']'));
    return setSource(set, negated);
  }

  /** One character; a category such as `\d` is added to the set instead. */
  private classMember(set: CharacterSet): number | undefined {
    const character = this.reader.next('unterminated character set');
    if (character !== '\\') return character.codePointAt(0);
    const letter = this.reader.next('bad escape (end of pattern)');
    return addCategory(set, letter, this.has('a')) ? undefined : this.reader.escapedCodePoint(letter);
  }

  private group(): string {
    const { reader } = this;
    if (!reader.skip('?')) return this.capture();
    const named = reader.take(/P(?:<([\p{L}_][\p{L}\p{N}_]*)>|=([^)]+)\))/uy);
    if (named?.[1]) return this.capture(named[1]);
    if (named?.[2]) {
      return this.backreference(this.groupNames.get(named[2]) ?? reader.fail(`unknown group name '${named[2]}'`));
    }
    const lookaround = reader.take(/<?[=!]/y);
    if (lookaround) return this.lookaround(lookaround[0]);
    if (reader.skip('>')) return this.atomic(this.groupBody());
    if (reader.sees('(')) reader.refuse('a conditional group; write both cases as alternatives');
    if (reader.take(/[aimsux]+\)/y)) reader.fail('global flags not at the start of the expression');

    const [, added = '', removed = ''] =
      reader.take(/([aimsux]*)(?:-([imsx]+))?:/y) ?? reader.fail('unknown extension');
    const outerFlags = this.flags;
    this.flags = (outerFlags + added).replace(new RegExp(`[${removed}]`, 'g'), '');
    const body = this.groupBody();
    this.flags = outerFlags;
    return `(?:${body})`;
  }

  private lookaround(kind: string): string {
    const body = this.groupBody();
    this.certainGroups.delete(CONSUMED);
    return `(?${kind}${body})`;
  }

  private capture(name?: string): string {
    const group = ++this.groupCount;
    if (name !== undefined) {
      if (this.groupNames.has(name)) this.reader.fail(`redefinition of group name '${name}'`);
      this.groupNames.set(name, group);
    }
    const body = this.groupBody();
    this.certainGroups.add(group);
    return `(?<g${group}>${body})`;
  }

  private groupBody(): string {
    if (++this.depth > MAX_NESTING) this.reader.refuse(`groups nested more than ${MAX_NESTING} deep`);
    const body = this.alternatives();
    this.depth--;
    return this.reader.skip(')') ? body : this.reader.fail('missing ), unterminated subpattern');
  }
}
