import type { SourcePosition } from '../../core/source.js';
import { PyBytes } from '../bytes.js';
import { MAX_NESTING, nestedTooDeep, textValue, vaultValue, type DocumentOptions } from '../document.js';
import { PyError } from '../errors.js';
import { positionOf, recordPosition } from '../positions.js';
import { pyStr } from '../text.js';
import { markUnsafe } from '../unsafe-texts.js';
import { isDict, PyObject, TemplateString, tuple, type Dict, type Value } from '../value.js';
import { readBoolean, readFloat, readInteger, resolvePlainScalar } from './scalars.js';
import { unquotedTemplate, yamlError } from './syntax.js';
import { readTimestamp } from './timestamp.js';
import type { CollectionNode, TextNode, YamlNode } from './tree.js';

const MAX_ALIASED_VALUES = 2_000_000;

const SCALAR_TAGS = new Map<string, (text: string) => Value | undefined>([
  ['!!str', (text) => text],
  ['!!python/unicode', (text) => text],
  ['!unsafe', markUnsafe],
  ['!!null', () => null],
  ['!!bool', readBoolean],
  ['!!int', readInteger],
  ['!!float', readFloat],
  ['!!timestamp', readTimestamp],
  ['!!binary', (text) => new PyBytes(Buffer.from(text, 'base64'))],
]);
const VAULT_TAGS = ['!vault', '!vault-encrypted'];
const MAPPING_TAGS = ['!!map', '!!python/dict', '!unsafe'];
const PAIR_LIST_TAGS = ['!!omap', '!!pairs'];

interface Anchored {
  readonly value: Value;
  /** How many values it stands for, aliases expanded. */
  readonly size: number;
  readonly height: number;
}

/** Turns one document's nodes into values, and lets go of each as it does. */
export class ValueConstructor {
  private readonly anchors = new Map<string, Anchored>();
  private size = 0;
  private aliasedSize = 0;
  private deepest = 0;

  constructor(
    private readonly positionAt: (offset: number) => SourcePosition,
    private readonly options: DocumentOptions,
  ) {}

  construct(node: YamlNode, depth = 0): Value {
    if (node === null) return null;
    if (node.kind === 'alias') return this.alias(node, depth);
    if (node.anchor === undefined) return this.content(node, depth);

    const [sizeBefore, deepestBefore] = [this.size, this.deepest];
    this.deepest = depth;
    const value = this.content(node, depth);
    this.anchors.set(node.anchor, { value, size: this.size - sizeBefore, height: this.deepest - depth });
    this.deepest = Math.max(this.deepest, deepestBefore);
    return value;
  }

  private alias(node: TextNode, depth: number): Value {
    const anchored = this.anchors.get(node.source);
    if (!anchored) {
      const fix = 'Define the anchor further up, or put quotes around text that starts with *.';
      throw yamlError('this alias refers to no finished anchor', this.position(node), fix);
    }
    this.reach(depth + anchored.height, node);
    this.size += anchored.size;
    this.aliasedSize += anchored.size;
    if (this.aliasedSize <= MAX_ALIASED_VALUES) return anchored.value;
    const reason = `aliases stand for more than the limit of ${MAX_ALIASED_VALUES} values`;
    throw yamlError(reason, this.position(node), 'Refer to a variable instead of repeating an alias.');
  }

  private content(node: TextNode | CollectionNode, depth: number): Value {
    this.size++;
    const tag = node.tag === '!' ? undefined : node.tag?.replace('tag:yaml.org,2002:', '!!');
    if ('source' in node) return this.scalar(node, tag);

    this.reach(depth + 1, node);
    const allowed = node.kind === 'mapping' ? MAPPING_TAGS : ['!!seq', '!unsafe', ...PAIR_LIST_TAGS];
    if (tag !== undefined && !allowed.includes(tag)) throw unknownTag(tag, this.position(node));
    const value = node.kind === 'mapping' ? this.dict(node, depth + 1) : this.list(node, depth + 1);
    if (tag === '!unsafe') return withoutTemplates(value);
    if (!Array.isArray(value) || !PAIR_LIST_TAGS.includes(tag ?? '')) return value;
    return value.flatMap((item) => (isDict(item) ? Array.from(item, tuple) : [item]));
  }

  private scalar(node: TextNode, tag: string | undefined): Value {
    const position = this.position(node);
    const text = node.source;
    if (tag !== undefined && VAULT_TAGS.includes(tag)) return vaultValue(text, position, this.options);

    const read = tag === undefined ? (node.kind === 'plain' ? resolvePlainScalar : String) : SCALAR_TAGS.get(tag);
    if (!read) throw unknownTag(tag ?? '', position);
    let value: Value | undefined;
    try {
      value = read(text);
    } catch (error) {
      if (!(error instanceof PyError)) throw error;
      throw yamlError(`this is no date: ${error.message}`, position, 'Correct it, or put quotes around it.');
    }
    if (value === undefined) throw yamlError(`this is no ${tag} value`, position, 'Correct it, or remove the tag.');
    return typeof value === 'string' && tag !== '!unsafe' ? textValue(value, position, this.options) : value;
  }

  private list({ items }: CollectionNode, depth: number): Value[] {
    const list = items.map((): Value => null);
    for (const [index, item] of items.entries()) {
      items[index] = null;
      if (this.options.file !== undefined) recordPosition(list, index, this.position(item));
      list[index] = this.construct(item, depth);
    }
    return list;
  }

  private dict({ items }: CollectionNode, depth: number): Dict {
    const own: Dict = new Map();
    const merged: Dict[] = [];
    for (let index = 0; index < items.length; index += 2) {
      const [keyNode = null, valueNode = null] = [items[index], items[index + 1]];
      items.fill(null, index, index + 2);
      const position = this.position(keyNode);
      const key = this.key(keyNode, depth);
      const value = this.construct(valueNode, depth);
      if (key === '<<' && keyNode?.kind === 'plain') {
        merged.push(...mergeSources(value, position));
        continue;
      }
      if (own.has(key))
        this.options.warn?.(
          `The reader found a duplicate dict key (${pyStr(key)}), whose last value hides the others`,
          position,
        );
      own.set(key, value);
      if (this.options.file !== undefined) recordPosition(own, key, position);
    }
    return merged.length === 0 ? own : overlay([...merged, own]);
  }

  private key(node: YamlNode, depth: number): Value {
    if (node?.kind === 'plain' && node.source === '') {
      throw yamlError('this colon has no key', this.position(node), 'Put the key and its colon on one line.');
    }
    const key = this.construct(node, depth);
    if (key instanceof TemplateString) return key.source;
    if (key === null || typeof key !== 'object' || key instanceof PyObject) return key;
    if (isDict(key)) throw unquotedTemplate(this.position(node));
    throw yamlError('a list cannot be a key', this.position(node), 'Put quotes around text that starts with [.');
  }

  private reach(depth: number, node: YamlNode): void {
    if (depth > MAX_NESTING) throw nestedTooDeep(this.position(node));
    this.deepest = Math.max(this.deepest, depth);
  }

  private position(node: YamlNode): SourcePosition {
    return this.positionAt(node?.offset ?? 0);
  }
}

/** The mappings that a `<<` key brings in, weakest first. */
function mergeSources(value: Value, position: SourcePosition): Dict[] {
  const sources = Array.isArray(value) ? value.toReversed() : [value];
  if (sources.every(isDict)) return sources;
  throw yamlError('<< merges only mappings', position, 'Give it an alias of a mapping, or a list of such aliases.');
}

function overlay(dicts: readonly Dict[], convert = (value: Value): Value => value): Dict {
  const result: Dict = new Map();
  for (const dict of dicts) {
    for (const [key, value] of dict) {
      result.set(key, convert(value));
      const position = positionOf(dict, key);
      if (position) recordPosition(result, key, position);
    }
  }
  return result;
}

/** A copy, since an alias inside may share its value with a place that is still a template. */
function withoutTemplates(value: Value): Value {
  if (value instanceof TemplateString) return value.source;
  if (Array.isArray(value)) return value.map(withoutTemplates);
  return isDict(value) ? overlay([value], withoutTemplates) : value;
}

function unknownTag(tag: string, position: SourcePosition): Error {
  return yamlError(`the tag ${tag} is not supported here`, position, 'Put quotes around text that starts with !.');
}
