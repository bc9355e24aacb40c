import { toJson, toValue, type Json, type Plain } from '../../../values/plain.js';
import { dumpYaml } from '../../../values/yaml-dump.js';
import { parseYamlDocuments } from '../../../values/yaml-load.js';

/** Block-style YAML, one document an object. */
export function yamlText(...documents: readonly object[]): string {
  const dump = (document: object): string =>
    dumpYaml(toValue(document as Plain), { flowStyle: false, sortKeys: false, width: -1 });
  return documents.map(dump).join('---\n');
}

export function yamlDocuments(text: string, file: string): Json[] {
  return parseYamlDocuments(text, { file })
    .map(toJson)
    .filter((document) => document !== null);
}

/** For a file from a host, which may be missing or damaged. */
export function yamlObject<T>(text: string | undefined): Partial<T> {
  try {
    const [document] = yamlDocuments(text ?? '', '');
    return (typeof document === 'object' ? document : {}) as Partial<T>;
  } catch {
    return {};
  }
}
