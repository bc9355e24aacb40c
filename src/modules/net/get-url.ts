import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { fileAttributeArguments } from '../support/file-attributes.js';
import { withDownload } from '../support/http/fetch-url.js';
import { openUrl, urlArguments, withoutLogin } from '../support/http/open-url.js';
import { readPath, type PathState } from '../support/read-path.js';
import { pathIn, resolveChecksum, type Checksum } from './checksum.js';
import { keepFile, planSave, replyPath } from './save-reply.js';

const getUrlArguments = {
  ...urlArguments,
  dest: { type: 'path', required: true },
  checksum: { type: 'str', default: '' },
  backup: { type: 'bool', default: false },
  timeout: { type: 'int', default: 10 },
  tmp_dest: { type: 'path' },
  url_username: { type: 'str', aliases: ['username'] },
  ...fileAttributeArguments,
} as const satisfies ArgumentSpecs;

interface Job {
  readonly args: Arguments<typeof getUrlArguments>;
  readonly dest: PathState;
  readonly checksum: Checksum | undefined;
}

export const getUrlModule = defineModule({
  name: 'ansible.builtin.get_url',
  summary: 'Downloads a file to the host.',
  arguments: getUrlArguments,

  async inspect(args, context) {
    const { host, signal } = context;
    const checksum = args.checksum ? await resolveChecksum(host, args.checksum, { ...args, signal }) : undefined;
    const dest = await readPath(host, args.dest, { checksum: checksum?.algorithm, flags: Boolean(args.attributes) });
    const common = {
      url: withoutLogin(args.url),
      dest: dest.path,
      checksum_dest: null,
      checksum_src: null,
      elapsed: 0,
    };
    if (checksum && !args.force && dest.checksum === checksum.value) {
      return keepFile(dest, args, { ...common, msg: 'file already exists' });
    }
    if (args.tmp_dest) await requireFolder(host, args.tmp_dest);
    const path = pathIn(args.url);
    const job = { args, dest, checksum };
    const plan = await (path === undefined ? inspectRemote(job, context) : inspectOnHost(path, job, context));
    return { ...plan, result: { ...common, ...plan.result } };
  },
});

/** Nothing is written there, since a download is staged beside `dest`, but a wrong one fails as in Ansible. */
async function requireFolder(host: HostReader, path: string): Promise<void> {
  const { targetStatus } = await readPath(host, path, {});
  if (targetStatus?.type !== 'directory') throw new ModuleFailure(`tmp_dest ${path} is not a directory`);
}

function verify({ checksum }: Job, path: string, actual: string | undefined): void {
  if (checksum && actual !== checksum.value) {
    throw new ModuleFailure(`The checksum for ${path} did not match ${checksum.value}; it was ${actual}.`);
  }
}

async function inspectRemote(job: Job, { host, signal, checkMode }: ModuleContext): Promise<Inspection> {
  const { args, dest, checksum } = job;
  const started = Date.now();
  const elapsed = (): number => Math.floor((Date.now() - started) / 1000);
  const modifiedSince = dest.targetStatus?.type === 'file' && !checksum ? dest.targetStatus.modified : undefined;
  const response = await openUrl(host, { ...args, signal, modifiedSince, method: checkMode ? 'HEAD' : 'GET' });
  const { status, message: msg } = response;
  if (status !== 200 || checkMode) response.body.destroy();
  if (status === 304) return keepFile(dest, args, { msg, status_code: status });
  if (status !== 200) {
    const result = {
      status_code: status,
      response: msg,
      url: withoutLogin(args.url),
      dest: dest.path,
      elapsed: elapsed(),
    };
    throw new ModuleFailure('Request failed', result);
  }
  const path = replyPath(dest, response);
  if (checkMode) return { result: { msg, dest: path, changed: true } };

  return withDownload(response, { algorithm: checksum?.algorithm, checkMode }, async ({ content, digests }) => {
    verify(job, path, digests[checksum?.algorithm ?? 'sha1']);
    const plan = await planSave(host, path, { content, sha1: digests.sha1! }, args);
    const result = { msg, status_code: status, dest: path, checksum_src: digests.sha1, md5sum: digests.md5 };
    return { ...plan, result: { ...plan.result, ...result, elapsed: elapsed() } };
  });
}

async function inspectOnHost(from: string, job: Job, { host }: ModuleContext): Promise<Inspection> {
  const { args, dest, checksum } = job;
  const { checksum: sha1, targetStatus } = await readPath(host, from, { checksum: 'sha1', literal: true });
  if (!sha1) throw new ModuleFailure(`Request failed: <urlopen error cannot read '${from}'>`);
  const path = replyPath(dest, { url: args.url, headers: {} });
  if (checksum)
    verify(job, path, (await readPath(host, from, { checksum: checksum.algorithm, literal: true })).checksum);
  const plan = await planSave(host, path, { content: sh`cat ${from}`, sha1 }, args);
  const result = { msg: `OK (${targetStatus?.size} bytes)`, status_code: null, dest: path, checksum_src: sha1 };
  return { ...plan, result: { ...plan.result, ...result } };
}
