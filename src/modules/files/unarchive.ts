import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { bulkAttributeCommand } from '../support/bulk-attributes.js';
import { controllerContent, findControllerFile } from '../support/controller-file.js';
import { changePath } from '../support/file-attributes.js';
import { describeFile } from '../support/file-status.js';
import { operand } from '../support/host-path.js';
import { joinPath } from '../support/list-tree.js';
import { mustSucceed } from '../support/must-succeed.js';
import { readPath, readPaths, type PathState } from '../support/read-path.js';
import {
  parseSurvey,
  surveyCommand,
  unarchiveArguments,
  unpackCommand,
  withArchive,
  type Archive,
  type UnarchiveRequest,
} from './unarchive/archive.js';

export const unarchiveModule = defineModule({
  name: 'ansible.builtin.unarchive',
  summary: 'Unpacks a tar or zip archive on the host.',
  arguments: unarchiveArguments,
  mutuallyExclusive: [['copy', 'remote_src']],

  async inspect(request, context) {
    const { host, templar, signal } = context;
    const { src, creates, include, exclude } = request;
    if (include.length > 0 && exclude.length > 0)
      throw new ModuleFailure('parameters are mutually exclusive: include|exclude');
    const [dest, created] = await readPaths(host, creates ? [request.dest, creates] : [request.dest]);
    if (created?.targetStatus) return { result: { skipped: true, msg: `skipped, since ${created.path} exists` } };
    if (dest?.targetStatus?.type !== 'directory')
      throw new ModuleFailure(`dest '${dest?.path}' must be an existing dir`);

    if (!(request.remote_src ?? request.copy === false)) {
      const path = findControllerFile(templar.files, 'files', src);
      return inspectArchive(await controllerContent(templar.files, path, request.decrypt), dest, request, context);
    }
    if (/^https?:\/\//.test(src)) {
      const { failToDownload } = await import('../support/http/fetch-url.js');
      const { fetchFile } = await import('../support/http/fetch-file.js');
      return fetchFile(
        context,
        { url: src, validate_certs: request.validate_certs, signal },
        { algorithms: [] },
        {
          withFile: (_, { content }) => inspectArchive(content, dest, request, context),
          without: failToDownload,
        },
      );
    }
    const source = await readPath(host, src.replace(/^file:\/\//, ''));
    if (!source.targetStatus) throw new ModuleFailure(`Source '${source.path}' does not exist`);
    return inspectArchive(source.path, dest, request, context);
  },
});

async function inspectArchive(
  archive: Archive,
  dest: PathState,
  request: UnarchiveRequest,
  { host, checkMode }: ModuleContext,
): Promise<Inspection> {
  const folder = operand(dest.path);
  const survey = mustSucceed(
    await host.read(...withArchive(archive, surveyCommand(folder, request))),
    `read ${request.src}`,
  );
  const { handler, names, differs } = parseSurvey(survey.stdout, request);
  if (checkMode && handler !== 'ZipArchive') {
    return { result: { skipped: true, msg: 'remote module (unarchive) does not support check mode when using gtar' } };
  }
  const result = {
    handler,
    dest: dest.path,
    src: request.src,
    files: request.list_files ? names : undefined,
    ...describeFile(dest.status),
  };
  const attributesOf = (reader: HostReader): Promise<Command | undefined> =>
    attributeCommand(reader, dest.path, names, request);
  if (!differs && !(await attributesOf(host))) return { result };
  return {
    result,
    async apply(target) {
      const unpack = unpackCommand(sh`${folder}`, request);
      if (differs)
        mustSucceed(await target.run(...withArchive(archive, unpack)), `unpack ${request.src} to ${dest.path}`);
      return describeFile(await changePath(target, dest.path, [await attributesOf(target)]));
    },
  };
}

async function attributeCommand(
  host: HostReader,
  dest: string,
  names: readonly string[],
  request: UnarchiveRequest,
): Promise<Command | undefined> {
  const { mode, owner, group, seuser, serole, setype, selevel, attributes } = request;
  if ([mode, owner, group, seuser, serole, setype, selevel, attributes].every((wanted) => (wanted ?? '') === ''))
    return undefined;
  const topFolders = names.flatMap((name) => /^[^/]+\//.exec(name)?.[0] ?? []);
  const paths = [...new Set([...topFolders, ...names])].map((name) => joinPath(dest, name));
  return bulkAttributeCommand(await readPaths(host, paths, { literal: true, flags: Boolean(attributes) }), request);
}
