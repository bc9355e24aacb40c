import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import { convergeText, readTextState } from '../../support/converge-file.js';
import { describeFile } from '../../support/file-status.js';
import { linesOf, textFrom } from '../../support/lines.js';
import { namesHost, parseHostKey, withHostKey, withoutHostKey } from './known-hosts-file.js';

/** The key may be all that ssh-keyscan printed, comments included. */
function keyLines(key: string, host: string): string[] {
  if (/[\s,]/.test(host)) {
    throw new ModuleFailure(
      'Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.',
    );
  }
  const lines = nonEmptyLines(key).filter((line) => !line.startsWith('#'));
  const isForHost = lines.map(parseHostKey).every((entry) => entry && namesHost(entry, host));
  if (!isForHost) throw new ModuleFailure('Host parameter does not match hashed host field in supplied key');
  return lines;
}

export const knownHostsModule = defineModule({
  name: 'ansible.builtin.known_hosts',
  summary: "Adds or removes a host's keys in a known_hosts file.",
  arguments: {
    name: { type: 'str', required: true, aliases: ['host'] },
    key: { type: 'str' },
    path: { type: 'path', default: '~/.ssh/known_hosts' },
    hash_host: { type: 'bool', default: false },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  },
  async inspect(args, { host: reader }) {
    const host = args.name.toLowerCase();
    const keys = keyLines(args.key ?? '', host);
    if (args.state === 'present' && keys.length === 0) throw new ModuleFailure('No key specified when adding a host');
    const file = await readTextState(reader, args.path);
    const before = linesOf(file.text ?? '');
    const after =
      args.state === 'present'
        ? keys.reduce((lines, key) => withHostKey(lines, host, key, args.hash_host), before)
        : (keys.length > 0 ? keys.map(parseHostKey) : [undefined]).reduce(
            (lines, key) => withoutHostKey(lines, host, key),
            before,
          );
    const result = { ...args, key: args.key ?? null, path: file.path, ...describeFile(file.targetStatus) };
    const registeredDiff = {
      before_header: file.path,
      after_header: file.path,
      before: textFrom(before),
      after: textFrom(after),
    };
    if (textFrom(after) === textFrom(before)) return { result, registeredDiff };
    if (file.missingFolders.length > 0) {
      throw new ModuleFailure(`Failed to write to file ${file.path}: ${file.missingFolders[0]} does not exist`);
    }
    const plan = convergeText(file, textFrom(after), {}, ({ status }) => ({ ...result, ...describeFile(status) }));
    return { ...plan, registeredDiff };
  },
});
