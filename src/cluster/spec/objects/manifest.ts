// Reads a user's manifest by kubectl's rules. Ansible's differ: there `22:22` is a number, and `=` is an error.
import { LineCounter, parseAllDocuments, type Document, type ScalarTag, type Tags } from 'yaml';
import { InputError, messageOf } from '../../../core/errors.js';
import type { SourcePosition } from '../../../core/source.js';
import { explainSyntax } from '../../../values/yaml/syntax.js';
import type { KubeObject } from './types.js';

const plain = (type: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag => ({
  tag: `tag:yaml.org,2002:${type}`,
  default: true,
  test,
  resolve,
});

/** What Kubernetes has kept of YAML 1.1. */
const OLD_SCALARS = [
  plain('bool', /^(y|Y|yes|Yes|YES|on|On|ON)$/, () => true),
  plain('bool', /^(n|N|no|No|NO|off|Off|OFF)$/, () => false),
  plain('int', /^0[0-7]+$/, (text) => Number.parseInt(text, 8)),
  plain('int', /^[1-9]\d*(_\d+)+$/, (text) => Number(text.replaceAll('_', ''))),
];

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

function objectsIn(value: unknown, position: SourcePosition): KubeObject[] {
  const refusal = (message: string, fix: string): InputError => new InputError(message, { position, fix });
  if (!isMapping(value) || !isText(value.apiVersion) || !isText(value.kind))
    throw refusal('this is no Kubernetes object', 'Give it apiVersion and kind, or move it out of the manifests.');
  const { apiVersion, kind, metadata, items } = value;
  if (apiVersion.startsWith('kustomize.config.k8s.io/'))
    throw refusal('tsprov does not run Kustomize', 'Save what `kubectl kustomize` prints, and name that file.');
  if (!/^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/.test(apiVersion))
    throw refusal(`${apiVersion} is no apiVersion`, 'Write it as v1 or GROUP/VERSION.');
  if (!/^[a-z][a-z0-9-]*$/i.test(kind))
    throw refusal(`${JSON.stringify(kind)} is no kind`, 'Write it as one word, such as ConfigMap.');
  if (kind.endsWith('List') && 'items' in value)
    return [items ?? []].flat().flatMap((item: unknown) => objectsIn(item, position));
  if (!isMapping(metadata) || !isText(metadata.name))
    throw refusal(`this ${kind} has no name`, 'Give it metadata.name, as text. generateName cannot be applied twice.');
  if (typeof (metadata.namespace ?? '') !== 'string')
    throw refusal(`the namespace of ${kind} ${metadata.name} is not text`, 'Put it in quotes.');
  return [value as KubeObject];
}

function contentOf(document: Document, position: SourcePosition): unknown {
  try {
    // A copy, so that an alias shares nothing with its anchor.
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 10_000 })));
  } catch (error) {
    throw new InputError(messageOf(error).split('\n')[0]!, { position, fix: "Mend this document's aliases." });
  }
}

/** The objects in YAML or JSON, with lists taken apart. Throws InputError. */
export function parseManifest(text: string, file: string): KubeObject[] {
  const lineCounter = new LineCounter();
  const customTags = (tags: Tags): Tags => [...OLD_SCALARS, ...tags];
  const options = { lineCounter, customTags, schema: 'core', merge: true, uniqueKeys: false, prettyErrors: false };
  const positionAt = (offset: number): SourcePosition => ({ file, line: lineCounter.linePos(offset).line });
  return parseAllDocuments(text.replace(/\r\n?/g, '\n'), { ...options, logLevel: 'error' }).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const at = positionAt(error.pos[0]);
      throw explainSyntax(error, at, text.split(/\r\n?|\n/)[at.line! - 1] ?? '');
    }
    const position = positionAt(document.contents?.range[0] ?? 0);
    const content = contentOf(document, position);
    return content === null ? [] : objectsIn(content, position);
  });
}
