import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { fileAttributeArguments } from '../support/file-attributes.js';
import { fetchFile, type FetchedFile } from '../support/http/fetch-file.js';
import { operand } from '../support/host-path.js';
import { openUrl, urlArguments, withoutLogin, type UrlResponse } from '../support/http/open-url.js';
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
  /** `tmp_dest`, expanded. */
  readonly folder: string | undefined;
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
    const folder = args.tmp_dest ? await requireFolder(host, args.tmp_dest) : undefined;
    const path = pathIn(args.url);
    const job = { args, dest, checksum, folder };
    const plan = await (path === undefined ? inspectRemote(job, context) : inspectOnHost(path, job, context));
    return { ...plan, result: { ...common, ...plan.result } };
  },
});

async function requireFolder(host: HostReader, path: string): Promise<string> {
  const { targetStatus, path: expanded } = await readPath(host, path, {});
  if (targetStatus?.type !== 'directory') throw new ModuleFailure(`tmp_dest ${path} is not a directory`);
  return operand(expanded);
}

function verify({ checksum }: Job, path: string, actual: string | undefined): void {
  if (checksum && actual !== checksum.value) {
    throw new ModuleFailure(`The checksum for ${path} did not match ${checksum.value}; it was ${actual}.`);
  }
}

async function inspectRemote(job: Job, context: ModuleContext): Promise<Inspection> {
  const { args, dest, checksum, folder } = job;
  const { host, signal, checkMode } = context;
  const started = Date.now();
  const elapsed = (): number => Math.floor((Date.now() - started) / 1000);
  const modifiedSince = dest.targetStatus?.type === 'file' && !checksum ? dest.targetStatus.modified : undefined;
  const request = { ...args, signal, modifiedSince };
  const without = ({ status, message: msg }: UrlResponse): Inspection => {
    if (status === 304) return keepFile(dest, args, { msg, status_code: status });
    const result = { status_code: status, response: msg, url: withoutLogin(args.url), dest: dest.path };
    throw new ModuleFailure('Request failed', { ...result, elapsed: elapsed() });
  };
  if (checkMode) {
    const response = await openUrl(host, { ...request, method: 'HEAD' });
    response.body.destroy();
    if (response.status !== 200) return without(response);
    return { result: { msg: response.message, dest: replyPath(dest, response), changed: true } };
  }
  const algorithms = [...new Set(['sha1', 'md5', checksum?.algorithm ?? 'sha1'])];
  const withFile = async (response: UrlResponse, { content, digests }: FetchedFile): Promise<Inspection> => {
    const path = replyPath(dest, response);
    verify(job, path, digests[checksum?.algorithm ?? 'sha1']);
    const source = { content: typeof content === 'string' ? sh`cat ${content}` : content, sha1: digests.sha1! };
    const plan = await planSave(host, path, source, args);
    const { message: msg, status } = response;
    const result = { msg, status_code: status, dest: path, checksum_src: digests.sha1, md5sum: digests.md5 };
    return { ...plan, result: { ...plan.result, ...result, elapsed: elapsed() } };
  };
  return fetchFile(context, request, { algorithms, folder }, { withFile, without });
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
