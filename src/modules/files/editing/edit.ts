import type { ArgumentSpecs } from '../../../engine/argument-spec.js';
import { ModuleFailure, type Inspection } from '../../../engine/module.js';
import type { HostReader } from '../../../transport/host.js';
import { decodeBytes } from '../../../values/codecs.js';
import { compilePythonRegex, type PythonRegex } from '../../../values/regex.js';
import { convergeText, readTextState } from '../../support/converge-file.js';
import { encodingNamed } from '../../support/encodings.js';
import { attributeChanges, fileAttributeArguments, wantedMode } from '../../support/file-attributes.js';
import { entryOf, type PathState } from '../../support/read-path.js';
import type { WriteOptions } from '../../support/write-file.js';

/** The options of every module that edits a file in place. */
export const editArguments = {
  path: { type: 'path', required: true, aliases: ['dest', 'destfile', 'name'] },
  backup: { type: 'bool', default: false },
  validate: { type: 'str' },
  encoding: { type: 'str', default: 'utf-8' },
  ...fileAttributeArguments,
} as const satisfies ArgumentSpecs;

type EditOptions = WriteOptions & Readonly<Record<'path' | 'encoding', string>>;
type EditedFile = PathState & { readonly text: string | undefined };

export interface Edit {
  readonly text: string;
  /** The `msg` of the result if the text has changed. */
  readonly message: string;
}

export function missingFile(noun: 'Path' | 'Destination', path: string): ModuleFailure {
  return new ModuleFailure(`${noun} ${path} does not exist !`, { rc: 257 });
}

/** Ansible matches lines as bytes, in which `\w`, `\d` and `\s` know only ASCII. */
export function linePattern(pattern: string): PythonRegex {
  return compilePythonRegex(`(?a)${pattern}`);
}

/** Reads a file for `planEdit`, with its text in the task's encoding. */
export async function readForEdit(host: HostReader, options: EditOptions): Promise<EditedFile> {
  const encoding = encodingNamed(options.encoding);
  const state = await readTextState(host, options.path, options);
  return { ...state, text: state.content && encoding.decode(state.content) };
}

/** Plans an edit. The result has `msg`, and the name of the backup under `backupKey`. */
export function planEdit(
  state: EditedFile,
  edit: Edit,
  options: EditOptions,
  backupKey = 'backup_file',
): Inspection & { readonly result: { readonly msg: string } } {
  const entry = entryOf(state, true);
  const hasOwnMode = !entry.status && wantedMode(entry, options) !== wantedMode(entry, {});
  const messages = [
    edit.text === state.text ? '' : edit.message,
    hasOwnMode || attributeChanges(entry, options).length > 0 ? 'ownership, perms or SE linux context changed' : '',
  ];
  const content = edit.text === state.text ? state.content! : encodingNamed(options.encoding).encode(edit.text);
  const plan = convergeText(state, decodeBytes(content), options, ({ backupFile }) =>
    backupFile ? { [backupKey]: backupFile } : {},
  );
  return { ...plan, result: { msg: messages.filter(Boolean).join(' and ') } };
}
