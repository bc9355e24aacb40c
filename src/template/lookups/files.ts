import { expectText } from '../../values/callable.js';
import { decodeBytes } from '../../values/codecs.js';
import { isMapping } from '../../values/compare.js';
import { basename, dirname, globFiles, joinPath } from '../../values/paths.js';
import { pyStr } from '../../values/text.js';
import type { Dict, Value } from '../../values/value.js';
import { asList, expectDict, invalid } from '../filters/ansible/arguments.js';
import type { Lookup } from '../plugins.js';
import type { ControllerFiles } from '../templar.js';
import { looksLikeData, textToData } from '../text-to-data.js';
import { booleanOption, defineLookup, findFile, readFile } from './define.js';

/** The matches in the first folder that has any. */
function glob(pattern: string, files: ControllerFiles): string[] {
  const folders = pattern.includes('/')
    ? [files.find('files', dirname(pattern)) ?? []].flat()
    : files.searchPath.flatMap((folder) => [joinPath(folder, 'files'), folder]);
  return (
    folders.map((folder) => globFiles(joinPath(folder, basename(pattern)))).find((paths) => paths.length > 0) ?? []
  );
}

function splitNames(value: Value | undefined, separators: RegExp): string[] {
  return asList(value ?? []).flatMap((item) =>
    Array.isArray(item) ? splitNames(item, separators) : expectText(item, 'a file name').split(separators),
  );
}

function candidatesIn(paths: Value | undefined, names: Value | undefined): string[] {
  const folders = splitNames(paths, /[,:;]/);
  return (folders.length > 0 ? folders : ['']).flatMap((folder) =>
    splitNames(names, /[,;]/).map((name) => joinPath(folder, name)),
  );
}

/** `subfolder` is for `with_first_found`, which searches where its task's module would. */
const firstFound = defineLookup(
  { files: [], paths: [], skip: false, subfolder: 'files' },
  (terms, options, { templar }) => {
    let { paths, skip } = options;
    const candidatesOf = (term: Value): string[] => {
      if (Array.isArray(term)) return term.flatMap(candidatesOf);
      if (!isMapping(term)) return candidatesIn(paths, term);
      // As in Ansible, the options in a dict replace those given before it.
      paths = term.get('paths') ?? [];
      skip = term.get('skip') ?? false;
      return candidatesIn(paths, term.get('files'));
    };
    const candidates = candidatesOf(terms.length > 0 ? [...terms] : options.files);
    for (const candidate of candidates) {
      const path = templar.files.find(expectText(options.subfolder), candidate);
      if (path !== undefined) return [path];
    }
    return booleanOption(skip)
      ? []
      : invalid(`No file was found when using first_found. Tried: ${candidates.join(', ')}`);
  },
);

const template = defineLookup(
  {
    template_vars: new Map() as Dict,
    convert_data: true,
    jinja2_native: false,
    trim_blocks: true,
    variable_start_string: '{{',
    variable_end_string: '}}',
    comment_start_string: '{#',
    comment_end_string: '#}',
  },
  (terms, options, context) =>
    terms.map((term) => {
      const path = findFile(context, 'templates', term);
      const convertData = booleanOption(options.convert_data);
      const value = context.templar.evaluateFile(path, {
        convertData: convertData || context.typing === 'literal',
        variables: new Map([['template_path', term], ...expectDict(options.template_vars)]),
        trimBlocks: booleanOption(options.trim_blocks),
        variableStart: expectText(options.variable_start_string),
        variableEnd: expectText(options.variable_end_string),
        commentStart: expectText(options.comment_start_string),
        commentEnd: expectText(options.comment_end_string),
      });
      if (context.typing === 'native' || (context.typing === 'literal' && booleanOption(options.jinja2_native)))
        return value;
      const text = pyStr(value);
      if (context.typing === 'literal') return context.keepAsText(text);
      // A file without any Jinja in it is not rendered by Ansible, and so stays text.
      const isData = convertData && looksLikeData(text) && /\{[{%#]/.test(context.templar.files.read(path).toString());
      return isData ? textToData(text) : context.keepAsText(text);
    }),
);

export const fileLookups: Record<string, Lookup> = {
  file: defineLookup({ lstrip: false, rstrip: true }, (terms, { lstrip, rstrip }, context) =>
    terms.map((term) => {
      const whole = decodeBytes(readFile(context, term), 'utf-8');
      const text = booleanOption(lstrip) ? whole.trimStart() : whole;
      return booleanOption(rstrip) ? text.trimEnd() : text;
    }),
  ),
  unvault: defineLookup({}, (terms, _, context) => terms.map((term) => decodeBytes(readFile(context, term), 'utf-8'))),
  fileglob: defineLookup({}, (terms, _, { templar }) =>
    terms.flatMap((term) => glob(expectText(term, 'a pattern'), templar.files)),
  ),
  first_found: firstFound,
  template,
};
