import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../engine/module.js';
import type { Host } from '../../transport/host.js';
import { JsonSyntaxError, parseJson } from '../../values/json.js';
import type { PlainRecord } from '../../values/plain.js';
import type { Value } from '../../values/value.js';
import { controllerContent, findControllerFile } from '../support/controller-file.js';
import { fileAttributeArguments } from '../support/file-attributes.js';
import { decodeBytes } from '../../values/codecs.js';
import { blockingGuard } from '../support/guards.js';
import { readBody, withDownload } from '../support/http/fetch-url.js';
import {
  cookieHeader,
  openUrl,
  RequestFailure,
  urlArguments,
  type UrlRequest,
  type UrlResponse,
} from '../support/http/open-url.js';
import { CONTENT_LIMIT, contentOf, digest, readPath, type PathState } from '../support/read-path.js';
import { planSave, replyPath } from './save-reply.js';
import { BODY_FORMATS, encodeBody } from './uri/body.js';

const uriArguments = {
  ...urlArguments,
  method: { type: 'str', default: 'GET' },
  body: { type: 'raw' },
  body_format: { type: 'str', default: 'raw', choices: BODY_FORMATS },
  src: { type: 'path' },
  remote_src: { type: 'bool', default: false },
  dest: { type: 'path' },
  status_code: { type: 'int[]', default: [200] },
  return_content: { type: 'bool', default: false },
  follow_redirects: { type: 'str', default: 'safe', choices: ['all', 'no', 'none', 'safe', 'urllib2', 'yes'] },
  timeout: { type: 'int', default: 30 },
  url_username: { type: 'str', aliases: ['user'] },
  ca_path: { type: 'path' },
  creates: { type: 'path' },
  removes: { type: 'path' },
  ...fileAttributeArguments,
} as const satisfies ArgumentSpecs;

type UriRequest = Arguments<typeof uriArguments>;

export const uriModule = defineModule({
  name: 'ansible.builtin.uri',
  summary: 'Makes an HTTP request from the host.',
  arguments: uriArguments,
  mutuallyExclusive: [['body', 'src']],

  async inspect(args, context) {
    if (context.checkMode) return { result: { skipped: true, msg: 'This action (uri) does not support check mode.' } };
    if (!/^[A-Z]+$/i.test(args.method)) {
      throw new ModuleFailure("Parameter 'method' needs to be a single word in uppercase, like GET or POST.");
    }
    const guard = await blockingGuard(context.host, args);
    if (guard) return { result: { stdout: `skipped, since '${guard.path}' ${guard.finding}` } };
    return { apply: (host) => perform(host, args, context) };
  },
});

async function perform(host: Host, args: UriRequest, context: ModuleContext): Promise<PlainRecord> {
  const started = Date.now();
  const dest = args.dest ? await readPath(host, args.dest) : undefined;
  const modifiedSince = dest?.targetStatus?.type === 'file' ? dest.targetStatus.modified : undefined;
  const request = { ...args, ...(await requestBody(args, context)), method: args.method.toUpperCase(), modifiedSince };
  let outcome: PlainRecord & { status: number; msg: string };
  try {
    const response = await openUrl(host, { ...request, signal: context.signal });
    const { status, message: msg, url, redirected, cookies } = response;
    const fields = { url, redirected, cookies: new Map(cookies), cookies_string: cookieHeader(cookies) };
    outcome = { ...headerFields(response), ...fields, ...(await consume(host, response, dest, args)), status, msg };
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    outcome = {
      ...error.result,
      redirected: false,
      content: args.return_content ? '' : undefined,
      status: -1,
      msg: error.message,
    };
  }
  const { msg, ...result } = { changed: false, ...outcome, elapsed: Math.floor((Date.now() - started) / 1000) };
  if (args.status_code.includes(result.status)) return { ...result, msg };
  throw new ModuleFailure(`Status code was ${result.status} and not [${args.status_code.join(', ')}]: ${msg}`, result);
}

async function requestBody(
  args: UriRequest,
  { host, templar }: ModuleContext,
): Promise<{ body: UrlRequest['body']; contentType?: string }> {
  const { src, body = null, body_format } = args;
  const { files } = templar;
  if (!src)
    return body === null && body_format === 'raw'
      ? { body: undefined }
      : encodeBody(body ?? (body_format === 'json' ? null : ''), body_format, files);
  const contentType = body_format === 'json' ? 'application/json' : undefined;
  if (!args.remote_src)
    return { body: await controllerContent(files, findControllerFile(files, 'files', src), false), contentType };
  const content = contentOf(await readPath(host, src, { contentUpTo: CONTENT_LIMIT }));
  if (!content) throw new ModuleFailure(`Unable to open source file ${src}`);
  return { body: content, contentType };
}

function headerFields({ headers, url }: UrlResponse): PlainRecord {
  const fields = Object.entries(headers).map(([name, value]) => [name.replaceAll('-', '_'), [value].flat().join(', ')]);
  // A server chooses its headers, so none may take a name that the engine acts on.
  const harmless = fields.filter(
    ([name]) => !/^(?:_?ansible_.*|changed|failed|skipped|unreachable|rc|results|warnings)$/.test(name!),
  );
  const location =
    headers.location && URL.canParse(headers.location, url) ? new URL(headers.location, url).href : undefined;
  return { ...(Object.fromEntries(harmless) as PlainRecord), location };
}

/** Reads the body into `content`, `json` or the file, as asked. */
async function consume(
  host: Host,
  response: UrlResponse,
  dest: PathState | undefined,
  args: UriRequest,
): Promise<PlainRecord> {
  const isJson = /^[^;]*[/+](?:json|javascript)\b/i.test(response.headers['content-type'] ?? '');
  const fitsMemory = !dest || Number(response.headers['content-length']) <= CONTENT_LIMIT;
  const bytes = args.return_content || (isJson && fitsMemory) ? await readBody(response) : undefined;
  const text = bytes && decodeBytes(bytes);
  const fields = { content: args.return_content ? text : undefined, json: isJson && text ? jsonIn(text) : undefined };
  const path = dest && replyPath(dest, response);
  if (!path || response.status === 304 || !args.status_code.includes(response.status)) {
    response.body.destroy();
    return { ...fields, path };
  }
  const plan = bytes
    ? await planSave(host, path, { content: bytes, sha1: digest('sha1', bytes) }, args)
    : await withDownload(response, { algorithms: ['sha1'], checkMode: false }, ({ content, digests }) =>
        planSave(host, path, { content, sha1: digests.sha1! }, args),
      );
  return {
    ...fields,
    path,
    ...plan.result,
    checksum_dest: undefined,
    changed: Boolean(plan.apply),
    ...(await plan.apply?.(host)),
  };
}

function jsonIn(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof JsonSyntaxError) return undefined;
    throw error;
  }
}
