import { posix } from 'node:path';
import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import type { PlainRecord } from '../../../values/plain.js';
import { contentDiff, readTextState } from '../../support/converge-file.js';
import { download, isUrl } from '../../support/download.js';
import { encodeText } from '../../../values/codecs.js';
import { describeFile, type FileStatus } from '../../support/file-status.js';
import { linesOf, textFrom } from '../../support/lines.js';
import { entryOf } from '../../support/read-path.js';
import { checked, readTool } from '../../support/system-tools.js';
import { writeFile } from '../../support/write-file.js';
import { lookUp, parseAccount, type Account } from '../accounts/database.js';
import { parseAuthorizedKey, parseOptions, withKeys, withoutKeys, type AuthorizedKey } from './authorized-keys-file.js';

const keyArguments = {
  user: { type: 'str', required: true },
  key: { type: 'str', required: true },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  path: { type: 'path' },
  manage_dir: { type: 'bool', default: true },
  key_options: { type: 'str' },
  comment: { type: 'str' },
  exclusive: { type: 'bool', default: false },
  follow: { type: 'bool', default: false },
  validate_certs: { type: 'bool', default: true },
} as const;

type KeyArguments = Arguments<typeof keyArguments>;

async function keyText({ key, validate_certs }: KeyArguments, context: ModuleContext): Promise<string> {
  if (isUrl(key)) return String(await download(context, key, validate_certs));
  if (!key.startsWith('file://')) return key;
  return checked(await readTool(context.host, sh`cat -- ${key.slice('file://'.length)}`)).stdout;
}

function wantedKeys(text: string, { key_options: options, comment }: KeyArguments): AuthorizedKey[] {
  if (/[\r\n]/.test(`${options?.trim()}${comment}`))
    throw new ModuleFailure('key_options and comment must be one line each');
  const lines = nonEmptyLines(text).filter((line) => !line.startsWith('#'));
  return lines.map((line) => {
    const parsed = parseAuthorizedKey(line);
    if (!parsed) throw new ModuleFailure(`invalid key specified: ${line}`);
    return {
      ...parsed,
      options: options === undefined ? parsed.options : parseOptions(options.trim()),
      comment: comment ?? parsed.comment,
    };
  });
}

async function inspectFile(
  args: KeyArguments,
  account: Account | undefined,
  context: ModuleContext,
): Promise<Inspection> {
  const keys = wantedKeys(await keyText(args, context), args);
  const file = await readTextState(context.host, args.path ?? `${account!.home}/.ssh/authorized_keys`);
  const before = linesOf(file.text ?? '');
  const after = args.state === 'present' ? withKeys(before, keys, args.exclusive) : withoutKeys(before, keys);
  const { path = null, key_options = null, comment = null } = args;
  const describe = (status: FileStatus | undefined): PlainRecord => (path === null ? {} : describeFile(status));
  const result = { ...args, path, key_options, comment, keyfile: file.path, ...describe(file.status) };
  if (textFrom(after) === textFrom(before)) return { result };

  const content = encodeText(textFrom(after));
  const [owner, group] = [String(account?.uid), String(account?.gid)];
  const folder = posix.dirname(file.path);
  // The user may have made the folder a link to anywhere, so what it leads to is never handed over.
  const claimFolder = sh`[ -L ${folder} ] || { { [ -d ${folder} ] || mkdir -- ${folder}; } &&
    chown -h -- ${owner}:${group} ${folder} && chmod -- 700 ${folder}; } || exit
    ! command -v restorecon >/dev/null || restorecon ${folder}`;
  const options = { owner, group, mode: '0600', prepare: args.manage_dir ? claimFolder : sh`mkdir -p -- ${folder}` };
  return {
    result,
    diffs: [contentDiff(file.path, file.content ?? Buffer.alloc(0), content)],
    async apply(host) {
      return describe((await writeFile(host, entryOf(file, args.follow), content, options)).status);
    },
  };
}

export const authorizedKeyModule = defineModule({
  name: 'ansible.posix.authorized_key',
  summary: "Adds or removes keys in a user's authorized_keys.",
  arguments: keyArguments,
  async inspect(args, context) {
    const account = parseAccount((await readTool(context.host, lookUp('passwd', args.user))).stdout, args.user);
    if (!account && !context.checkMode) throw new ModuleFailure(`Failed to lookup user ${args.user}: no such user`);
    if (!account && args.path === undefined) {
      throw new ModuleFailure('Either user must exist or you must provide full path to key file in check mode');
    }
    return inspectFile(args, account, context);
  },
});
