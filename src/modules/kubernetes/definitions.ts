// The objects that a k8s task is about.
import { createHash } from 'node:crypto';
import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { parseBoolean } from '../../values/boolean.js';
import { dumpJson } from '../../values/json.js';
import { toDict } from '../../values/plain.js';
import { pyStr, typeName } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import { parseYamlDocuments } from '../../values/yaml-load.js';
import { findControllerFile } from '../support/controller-file.js';
import { download, isUrl } from '../support/download.js';
import { textFields } from '../support/records.js';
import { dictAt, fieldAt, listAt, textAt, withField } from './fields.js';
import { readHostFile } from './host-files.js';

export const K8S_GROUPS = ['k8s', 'kubernetes.core.k8s'];

export const nameArguments = {
  api_version: { type: 'str', default: 'v1', aliases: ['api', 'version'] },
  kind: { type: 'str' },
  name: { type: 'str' },
  namespace: { type: 'str' },
} as const satisfies ArgumentSpecs;

export const definitionArguments = {
  ...nameArguments,
  resource_definition: { type: 'raw', aliases: ['definition', 'inline'] },
  src: { type: 'path' },
  template: { type: 'raw' },
  generate_name: { type: 'str' },
  append_hash: { type: 'bool', default: false },
} as const satisfies ArgumentSpecs;

type DefinitionArguments = Arguments<typeof definitionArguments>;

const DELIMITERS = ['block_start_string', 'block_end_string', 'variable_start_string', 'variable_end_string'] as const;

function rendered({ templar }: ModuleContext, template: Value): Value[] {
  const given = textFields(
    'template',
    isDict(template) ? template : toDict({ path: template }),
    ['path'],
    [...DELIMITERS, 'newline_sequence', 'trim_blocks', 'lstrip_blocks'],
  );
  const file = findControllerFile(templar.files, 'templates', given.path);
  const text = templar.renderFile(file, {
    trimBlocks: parseBoolean(given.trim_blocks) ?? true,
    lstripBlocks: parseBoolean(given.lstrip_blocks) ?? false,
    blockStart: given.block_start_string,
    blockEnd: given.block_end_string,
    variableStart: given.variable_start_string,
    variableEnd: given.variable_end_string,
  });
  return parseYamlDocuments(text, { file: `${file} (as rendered)` });
}

async function documentsOf(
  context: ModuleContext,
  { resource_definition: inline, src, template }: DefinitionArguments,
): Promise<Value[]> {
  if (template !== undefined) return [template].flat().flatMap((each) => rendered(context, each));
  if (src !== undefined)
    return parseYamlDocuments(isUrl(src) ? String(await download(context, src)) : await readHostFile(context, src), {
      file: src,
    });
  if (inline === undefined) return [new Map()];
  return [inline]
    .flat()
    .flatMap((each) => (typeof each === 'string' ? parseYamlDocuments(each, { file: 'definition' }) : [each]));
}

function objectsIn(document: Value): Dict[] {
  if (document === null) return [];
  if (Array.isArray(document)) return document.flatMap(objectsIn);
  if (!isDict(document)) throw new ModuleFailure(`A definition must be a dictionary, not a ${typeName(document)}`);
  const kind = textAt(document, 'kind') ?? '';
  if (!kind.endsWith('List') || !document.has('items')) return [document];
  const inherited = toDict({
    apiVersion: fieldAt(document, 'apiVersion'),
    kind: kind.slice(0, -'List'.length) || undefined,
  });
  return listAt(document, 'items')
    .flatMap(objectsIn)
    .map((item) => new Map([...inherited, ...item]));
}

/** The suffix that tells a ConfigMap or Secret by its content. */
function contentHash(object: Dict): string {
  const [kind, name] = [textAt(object, 'kind'), textAt(object, 'metadata', 'name')];
  const content = toDict({
    data: fieldAt(object, 'data') ?? '',
    kind,
    name,
    type: kind === 'Secret' ? (fieldAt(object, 'type') ?? '') : undefined,
  });
  const sum = createHash('sha256')
    .update(dumpJson(content, { sortKeys: true, separators: [',', ':'] }))
    .digest('hex');
  // As in kubectl, vowels and the digits that look like them give way, so that no word comes about.
  return sum.slice(0, 10).replace(/[013ae]/g, (digit) => 'ghkmt'['013ae'.indexOf(digit)]!);
}

/** The task's own `kind`, `name` and `namespace` fill in what a definition leaves out. */
export async function readDefinitions(context: ModuleContext, args: DefinitionArguments): Promise<Dict[]> {
  const { name, namespace } = args;
  return (await documentsOf(context, args)).flatMap(objectsIn).map((written) => {
    const stated = [...dictAt(written, 'metadata')].filter(([, value]) => value !== null);
    const metadata = new Map([
      ...toDict({ name: name || undefined, namespace: namespace || undefined, generateName: args.generate_name }),
      ...stated,
    ]);
    const object = new Map([...toDict({ apiVersion: args.api_version, kind: args.kind }), ...written]).set(
      'metadata',
      metadata,
    );
    const kind = textAt(object, 'kind');
    if (!kind) throw new ModuleFailure('A definition has no kind, and the task gives none');
    if (!args.append_hash || !['ConfigMap', 'Secret'].includes(kind) || !metadata.has('name')) return object;
    return withField(object, ['metadata', 'name'], `${pyStr(metadata.get('name')!)}-${contentHash(object)}`);
  });
}

/** Whether the labels meet every selector: `a=b`, `a==b`, `a!=b`, `a`, `!a`, `a in (b, c)` or `a notin (b, c)`. */
export function hasLabels(object: Dict, selectors: readonly string[]): boolean {
  return selectors
    .flatMap((selector) => selector.split(/,(?![^(]*\))/))
    .every((selector) => {
      const [, not, key, operator, values = ''] =
        /^\s*(!?)\s*([\w./-]+)\s*(?:(==?|!=|(?<=\s)(?:not)?in\b)\s*\(?([^()]*)\)?)?\s*$/.exec(selector) ?? [];
      if (!key) throw new ModuleFailure(`'${selector}' is no label selector`);
      const label = fieldAt(object, 'metadata', 'labels', key);
      const isMet =
        label !== undefined && (!operator || values.split(',').some((value) => value.trim() === pyStr(label)));
      return isMet !== Boolean(not || operator === '!=' || operator === 'notin');
    });
}
