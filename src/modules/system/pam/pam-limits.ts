import { posix } from 'node:path';
import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { convergeText, readTextState } from '../../support/converge-file.js';
import { linesWithEnds } from '../../support/file-text.js';
import { words } from '../../support/system-tools.js';

export interface Limit {
  readonly domain: string;
  readonly limit_type: string;
  readonly limit_item: string;
  readonly value: string;
  readonly comment: string;
  readonly use_min?: boolean;
  readonly use_max?: boolean;
}

const isPriority = (item: string): boolean => item === 'nice' || item === 'priority';

/** Not a number for a value that the item cannot have. */
function magnitude(item: string, value: string): number {
  if (isPriority(item))
    return /^[-+]?\d+$/.test(value) && Number(value) >= -20 && Number(value) <= 19 ? Number(value) : NaN;
  if (['unlimited', 'infinity', '-1'].includes(value)) return Infinity;
  return /^\d+$/.test(value) ? Number(value) : NaN;
}

function checkLimit({ domain, limit_item: item, value, comment }: Limit): void {
  if (!/^[^\s#]+$/.test(domain)) throw new ModuleFailure(`domain must be one word, without a #: '${domain}'`);
  if (/[\r\n]/.test(comment)) throw new ModuleFailure('comment must be one line');
  if (item === 'chroot' ? /^[^\s#]+$/.test(value) : !Number.isNaN(magnitude(item, value))) return;
  const numbers = isPriority(item) ? 'a number from -20 to 19' : "a whole number, 'unlimited', 'infinity' or -1";
  throw new ModuleFailure(`The value of ${item} must be ${item === 'chroot' ? 'a path' : numbers}, not '${value}'`);
}

function isSatisfiedBy(found: string, { limit_item: item, value, use_min, use_max }: Limit): boolean {
  const [have, wanted] = [magnitude(item, found), magnitude(item, value)];
  return found === value || (Boolean(use_max) && have >= wanted) || (Boolean(use_min) && have <= wanted);
}

/** The text with this limit, and the line that states it. */
export function withLimit(text: string, limit: Limit): { text: string; line: string } {
  const key = [limit.domain, limit.limit_type, limit.limit_item];
  const format = (comment: string): string =>
    `${[...key, limit.value, ...(comment ? [`#${comment}`] : [])].join('\t')}\n`;
  let own: string | undefined;
  const lines = linesWithEnds(text).map((line) => {
    const [, rule = '', comment = ''] = /^([^#]*)#?(.*)/.exec(line)!;
    const fields = words(rule);
    if (fields.length !== 4 || key.some((field, index) => field !== fields[index])) return line;
    return (own = isSatisfiedBy(fields[3]!, limit) ? line : format(limit.comment || comment));
  });
  if (own !== undefined) return { text: lines.join(''), line: own };
  const line = format(limit.comment);
  return { text: text + (text === '' || text.endsWith('\n') ? '' : '\n') + line, line };
}

export const pamLimitsModule = defineModule({
  name: 'community.general.pam_limits',
  summary: 'Sets a limit in a file of pam_limits.',
  arguments: {
    domain: { type: 'str', required: true },
    limit_type: { type: 'str', required: true, choices: ['hard', 'soft', '-'] },
    limit_item: {
      type: 'str',
      required: true,
      choices: words(`core data fsize memlock nofile rss stack cpu nproc as maxlogins maxsyslogins priority locks
        sigpending msgqueue nice rtprio chroot`),
    },
    value: { type: 'str', required: true },
    use_min: { type: 'bool', default: false },
    use_max: { type: 'bool', default: false },
    dest: { type: 'path', default: '/etc/security/limits.conf' },
    comment: { type: 'str', default: '' },
    backup: { type: 'bool', default: false },
  },
  async inspect(args, { host }) {
    if (args.use_min && args.use_max) throw new ModuleFailure('Cannot use use_min and use_max at the same time.');
    checkLimit(args);
    const state = await readTextState(host, args.dest);
    if (state.missingFolders.length > 0)
      throw new ModuleFailure(`directory ${posix.dirname(state.path)} does not exist: create it first`);
    const { text, line } = withLimit(state.text ?? '', args);
    return { ...convergeText(state, text, { backup: args.backup }), result: { msg: line } };
  },
});
