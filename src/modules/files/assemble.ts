import { readdirSync, readFileSync, statSync } from 'node:fs';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import type { ControllerFiles } from '../../template/templar.js';
import { compilePythonRegex } from '../../values/regex.js';
import { digestsOf, findControllerFile } from '../support/controller-file.js';
import { fileAttributeArguments } from '../support/file-attributes.js';
import { joinPath } from '../support/list-tree.js';
import { readingEarly } from '../support/read-early.js';
import { hostFragments, isSelected, type Selection } from './assemble/host-fragments.js';
import { placeFile, readDestination } from './copy/place-file.js';

const NEWLINE = Buffer.from('\n');
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '\\': '\\' };

export const assembleModule = defineModule({
  name: 'ansible.builtin.assemble',
  summary: 'Joins the files of a folder, in the order of their names, into one.',
  arguments: {
    src: { type: 'path', required: true },
    dest: { type: 'path', required: true },
    remote_src: { type: 'bool', default: true },
    delimiter: { type: 'str' },
    regexp: { type: 'str' },
    ignore_hidden: { type: 'bool', default: false },
    decrypt: { type: 'bool', default: true },
    backup: { type: 'bool', default: false },
    validate: { type: 'str' },
    ...fileAttributeArguments,
  },

  async inspect(args, context) {
    const pattern = args.regexp ? compilePythonRegex(args.regexp) : undefined;
    const wanted: Selection = {
      withHidden: !args.ignore_hidden,
      matches: pattern && ((name) => pattern.search(name) !== undefined),
    };
    const placement = { ...args, force: true, follow: false };
    const host = args.remote_src
      ? readingEarly(context.host, (early) => readDestination(undefined, placement, { ...context, host: early }))
      : context.host;
    const fragments = args.remote_src
      ? await hostFragments(host, args.src, wanted)
      : controllerFragments(context.templar.files, args.src, wanted, args.decrypt);
    const content = joinFragments(fragments, args.delimiter ?? '');
    const digests = await digestsOf(content);
    const plan = await placeFile({ path: undefined, content, ...digests }, placement, { ...context, host });
    return { ...plan, result: { ...plan.result, src: args.src, md5sum: digests.md5, msg: 'OK' } };
  },
});

function controllerFragments(files: ControllerFiles, src: string, wanted: Selection, decrypt: boolean): Buffer[] {
  const folder = findControllerFile(files, 'files', src);
  if (!statSync(folder).isDirectory()) throw new ModuleFailure(`Source (${folder}) is not a directory`);
  const paths = readdirSync(folder)
    .filter((name) => isSelected(wanted, name))
    .sort()
    .map((name) => joinPath(folder, name));
  return paths
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => (decrypt ? files.read(path) : readFileSync(path)));
}

function joinFragments(fragments: readonly Buffer[], delimiter: string): Buffer {
  const text = delimiter.replace(/\\([nrt\\])/g, (_, letter: string) => ESCAPES[letter]!);
  // Ansible ends a delimiter with a newline even if it has one.
  const between = Buffer.from(text && `${text}\n`);
  return Buffer.concat(
    fragments.flatMap((fragment, index) => {
      if (index === fragments.length - 1) return [fragment];
      return fragment.at(-1) === NEWLINE[0] ? [fragment, between] : [fragment, NEWLINE, between];
    }),
  );
}
