import { defineModule, ModuleFailure } from '../../engine/module.js';
import { PyError } from '../../values/errors.js';
import { compilePythonRegex } from '../../values/regex.js';
import { editArguments, missingFile, planEdit, readForEdit } from './editing/edit.js';

export const replaceModule = defineModule({
  name: 'ansible.builtin.replace',
  summary: 'Replaces every match of a pattern in a file.',
  arguments: {
    ...editArguments,
    regexp: { type: 'str', required: true },
    replace: { type: 'str', default: '' },
    after: { type: 'str' },
    before: { type: 'str' },
  },

  async inspect(args, { host }) {
    checkReplacement(args.regexp, args.replace);
    const state = await readForEdit(host, args);
    const { text } = state;
    if (text === undefined) throw missingFile('Path', state.path);

    const pattern = sectionPattern(args.after, args.before);
    const section = findSection(text, pattern, args.after, args.before);
    if (!section) {
      return { result: { msg: `Pattern for before/after params did not match the given file: ${pattern}`, rc: 0 } };
    }
    const original = text.slice(section.start, section.end);
    const [replaced, count] = compilePythonRegex(args.regexp, { multiline: true }).subn(args.replace, original);
    const edited = text.slice(0, section.start) + replaced + text.slice(section.end);
    const plan = planEdit(state, { text: edited, message: `${count} replacements made` }, args);
    return { ...plan, result: { ...plan.result, rc: 0 } };
  },
});

function checkReplacement(regexp: string, replace: string): void {
  const pattern = compilePythonRegex(regexp, { multiline: true });
  try {
    pattern.sub(replace, '');
  } catch (error) {
    if (!(error instanceof PyError)) throw error;
    throw new ModuleFailure(`Unable to process replace due to error: ${error.message}`);
  }
}

function sectionPattern(after = '', before = ''): string {
  return `${after}(?P<subsection>.*${after && before ? '?' : ''})${before}`;
}

/** The part of the text between the two patterns. */
function findSection(
  text: string,
  pattern: string,
  after = '',
  before = '',
): { start: number; end: number } | undefined {
  if (!after && !before) return { start: 0, end: text.length };
  // What follows the section is captured too, since that tells where the section ends.
  const located = pattern.slice(0, pattern.length - before.length) + `(?=(?P<remainder>.*))${before}`;
  const match = compilePythonRegex(located, { dotAll: true }).search(text);
  const [section, remainder] = [match?.group('subsection'), match?.group('remainder')];
  if (typeof section !== 'string' || typeof remainder !== 'string') return undefined;
  const end = text.length - remainder.length;
  return { start: end - section.length, end };
}
