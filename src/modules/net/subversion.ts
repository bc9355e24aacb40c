import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Inspection } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { hostPath } from '../support/host-path.js';
import { checked, flag, probe, readTool, requireTool, runTool } from '../support/system-tools.js';

const subversionArguments = {
  repo: { type: 'str', required: true, aliases: ['name', 'repository'] },
  dest: { type: 'path' },
  revision: { type: 'str', default: 'HEAD', aliases: ['rev', 'version'] },
  force: { type: 'bool', default: false },
  in_place: { type: 'bool', default: false },
  checkout: { type: 'bool', default: true },
  update: { type: 'bool', default: true },
  export: { type: 'bool', default: false },
  switch: { type: 'bool', default: true },
  username: { type: 'str' },
  password: { type: 'str', secret: true },
  executable: { type: 'path' },
  validate_certs: { type: 'bool', default: false },
} as const satisfies ArgumentSpecs;

type SubversionRequest = Arguments<typeof subversionArguments>;

const CHANGED_PATH = /^[ADUCGER ][UCG ][B ][C ] +\S/m;
const MODIFIED_PATH = /^[^?X\n]/m;

export const subversionModule = defineModule({
  name: 'ansible.builtin.subversion',
  summary: 'Keeps a Subversion working copy at a revision, or exports one.',
  arguments: subversionArguments,

  async inspect(request, { host, checkMode }) {
    const { repo, revision, force } = request;
    if (!request.checkout && !request.update && !request.export)
      return { result: { after: (await describe(host, request, sh`${repo}`))[0] } };
    if (!request.dest)
      throw new ModuleFailure(
        'the destination directory must be specified unless checkout=no, update=no, and export=no',
      );
    const dest = hostPath(request.dest);
    const offline = { ...request, password: undefined };
    const found = await probe(host, {
      exists: sh`[ -e ${dest} ]`,
      info: svn(offline, sh`info -- ${dest}`),
      status: svn(offline, sh`status -q --ignore-externals -- ${dest}`),
    });
    requireTool('svn', found.info);

    if (request.export)
      return change(request, [sh`export ${flag('--force', force)} -r ${revision} -- ${repo} ${dest}`]);
    if (found.info.exitCode !== 0) {
      if (found.exists.exitCode === 0 && !request.in_place) {
        throw new ModuleFailure(`ERROR: ${request.dest} folder already exists, but its not a subversion repository.`);
      }
      if (!request.checkout) return {};
      const revert = request.in_place && force ? [sh`revert -R -- ${dest}`] : [];
      return change(
        request,
        [sh`checkout ${flag('--force', request.in_place)} -r ${revision} -- ${repo} ${dest}`, ...revert],
        dest,
      );
    }
    if (!request.update) return {};
    const before = revisionAndUrl(found.info.stdout);
    if (checkMode) {
      const [after] = await describe(host, request, sh`${dest}`, revision);
      return { result: { before: before[0], after, changed: after !== before[0] } };
    }
    const isModified = MODIFIED_PATH.test(found.status.stdout);
    if (isModified && !force) throw new ModuleFailure('ERROR: modified files exist in the repository.');
    const move = request.switch ? sh`switch -r ${revision} -- ${repo} ${dest}` : sh`update -r ${revision} -- ${dest}`;
    return change(request, [...(isModified ? [sh`revert -R -- ${dest}`] : []), move], dest, before);
  },
});

function svn({ executable = 'svn', username, password, validate_certs }: SubversionRequest, action: Command): Command {
  const options = [
    ...flag('--trust-server-cert', !validate_certs),
    ...flag('--username', username),
    ...flag('--password-from-stdin', Boolean(password)),
  ];
  return sh`${hostPath(executable)} --non-interactive --no-auth-cache ${options} ${action}`;
}

function input({ password = '' }: SubversionRequest): { stdin: string } {
  return { stdin: `${password}\n` };
}

function revisionAndUrl(info: string): [string, string] {
  return [/^Revision: .*$/m.exec(info)?.[0] ?? '', /^URL: .*$/m.exec(info)?.[0] ?? ''];
}

async function describe(
  host: HostReader,
  request: SubversionRequest,
  target: Command,
  revision?: string,
): Promise<[string, string]> {
  const output = await readTool(host, svn(request, sh`info ${flag('-r', revision)} -- ${target}`), input(request));
  return revisionAndUrl(checked(requireTool('svn', output)).stdout);
}

function change(
  request: SubversionRequest,
  actions: readonly Command[],
  copy?: Command,
  before?: readonly string[],
): Inspection {
  return {
    async apply(host) {
      let output = '';
      for (const action of actions) output += checked(await runTool(host, svn(request, action), input(request))).stdout;
      if (!copy) return {};
      const after = await describe(host, request, copy);
      const changed = !before || actions.length > 1 || CHANGED_PATH.test(output) || String(before) !== String(after);
      return { before: before ?? null, after, changed };
    },
  };
}
