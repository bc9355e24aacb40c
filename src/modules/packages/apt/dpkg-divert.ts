import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import { readPaths } from '../../support/read-path.js';
import { checked, probe, requireTool, runSteps } from '../../support/system-tools.js';

const LOCAL = 'LOCAL';

interface Diversion {
  readonly holder: string;
  readonly divert: string;
}

export const dpkgDivertModule = defineModule({
  name: 'community.general.dpkg_divert',
  summary: "Makes dpkg install a package's file under another name, or ends that.",
  arguments: {
    path: { type: 'path', required: true },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    holder: { type: 'str' },
    divert: { type: 'path' },
    rename: { type: 'bool', default: false },
    force: { type: 'bool', default: false },
  },
  async inspect(args, { host }) {
    const { path, state, rename, force } = args;
    const answers = await probe(host, {
      holder: sh`dpkg-divert --listpackage ${path}`,
      divert: sh`dpkg-divert --truename ${path}`,
    });
    const [holder = '', divert = ''] = [answers.holder, answers.divert].map((answer) =>
      checked(requireTool('dpkg-divert', answer)).stdout.trimEnd(),
    );
    const found: Diversion | undefined = holder ? { holder, divert } : undefined;
    const wanted =
      state === 'present' ? { holder: args.holder || LOCAL, divert: args.divert || `${path}.distrib` } : undefined;
    const diversion = { path, state, holder: wanted?.holder ?? null, divert: wanted?.divert ?? null };
    if (found?.holder === wanted?.holder && found?.divert === wanted?.divert)
      return { result: { diversion, commands: [], messages: [] } };

    // The package's file moves from where dpkg puts it now to where dpkg will put it.
    const [from, to] = [found?.divert ?? path, wanted?.divert ?? path];
    const [source, target] = rename && from !== to ? await readPaths(host, [from, to], { literal: true }) : [];
    const isInTheWay = Boolean(source?.status && target?.status);
    if (isInTheWay && !force)
      throw new ModuleFailure(`Renaming ${from} would overwrite ${to}: move that away, or set force: true`);
    const isMove = Boolean(found && wanted);
    const renaming = rename && !isMove ? '--rename' : '--no-rename';
    const owner = wanted?.holder === LOCAL ? ['--local'] : ['--package', wanted?.holder ?? ''];
    const commands: Command[] = [
      ...(found ? [sh`dpkg-divert ${renaming} --remove ${path}`] : []),
      ...(wanted ? [sh`dpkg-divert ${renaming} ${owner} --divert ${wanted.divert} --add ${path}`] : []),
    ];
    return {
      result: { diversion, commands: commands.map(({ text }) => text), messages: [] },
      async apply(writable) {
        const { stdout } = await runSteps(writable, [
          // dpkg-divert's own objections come before anything is removed.
          wanted && !found
            ? sh`dpkg-divert --test --no-rename ${owner} --divert ${to} --add ${path} >/dev/null`
            : undefined,
          isInTheWay && !isMove ? sh`rm -f -- ${to}` : undefined,
          commands[0],
          commands[1] &&
            sh`${commands[1]} || { dpkg-divert --no-rename ${found!.holder === LOCAL ? '--local' : ['--package', found!.holder]} --divert ${from} --add ${path}; false; }`,
          isMove && source?.status ? sh`mv -f -T -- ${from} ${to}` : undefined,
        ]);
        return { messages: nonEmptyLines(stdout) };
      },
    };
  },
});
