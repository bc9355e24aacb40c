import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import { contentDiff } from '../../support/converge-file.js';
import { encodeText, decodeBytes } from '../../../values/codecs.js';
import { linesOf, textFrom } from '../../support/lines.js';
import { CONTENT_LIMIT, entryOf, readPath, readPaths, type PathState } from '../../support/read-path.js';
import { probe, runSteps } from '../../support/system-tools.js';
import { writeFile } from '../../support/write-file.js';
import { updateRetryArguments } from './apt-arguments.js';
import { updateCache } from './apt-cache.js';
import { parsePpa, ppaKey, ppaSource } from './launchpad.js';
import { isSourceIn, parseSourceLine, suggestedFileName, withoutSource, withSourceEnabled } from './sources-list.js';

const repositoryArguments = {
  repo: { type: 'str', required: true },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  filename: { type: 'str' },
  mode: { type: 'raw' },
  codename: { type: 'str' },
  update_cache: { type: 'bool', default: true, aliases: ['update-cache'] },
  ...updateRetryArguments,
  validate_certs: { type: 'bool', default: true },
  // There is no Python library to install.
  install_python_apt: { type: 'bool', default: true },
} as const;

type RepositoryArguments = Arguments<typeof repositoryArguments>;

/** A file that is left empty is removed. */
interface Edit {
  readonly file: PathState;
  readonly content: Buffer;
}

const SOURCES_FOLDER = '/etc/apt/sources.list.d';

/** `files` starts with the one that takes a new source. */
function planEdits({ state, repo }: RepositoryArguments, source: string, files: readonly PathState[]): Edit[] {
  const text = (file: PathState): string => decodeBytes(file.content ?? Buffer.alloc(0));
  const having = (enabled: boolean): PathState[] => files.filter((file) => isSourceIn(text(file), source, enabled));
  if (state === 'absent')
    return having(true).map((file) => ({ file, content: encodeText(withoutSource(text(file), source)) }));
  if (having(true).length > 0) return [];
  const [disabledIn] = having(false);
  if (disabledIn) return [{ file: disabledIn, content: encodeText(withSourceEnabled(text(disabledIn), source)) }];
  const comment = /#\s*(.*)/.exec(repo)?.[1];
  const lines = [...linesOf(text(files[0]!)), comment ? `${source} # ${comment}` : source];
  return [{ file: files[0]!, content: encodeText(textFrom(lines)) }];
}

async function store(host: Host, { file, content }: Edit, mode: RepositoryArguments['mode']): Promise<void> {
  if (content.length === 0) await runSteps(host, [sh`rm -f ${file.path}`]);
  else await writeFile(host, entryOf(file, true), content, { mode, prepare: sh`mkdir -p ${SOURCES_FOLDER}` });
}

/** A source that cannot be read would break every later use of apt, so the files are put back. */
async function storeAndUpdate(
  host: Host,
  edits: readonly Edit[],
  args: RepositoryArguments,
  context: ModuleContext,
): Promise<void> {
  for (const edit of edits) await store(host, edit, args.mode ?? (edit.file.status ? undefined : '0644'));
  try {
    if (args.update_cache) await updateCache(host, args, context);
  } catch (error) {
    if (error instanceof ModuleFailure) {
      for (const { file } of edits) await store(host, { file, content: file.content ?? Buffer.alloc(0) }, undefined);
    }
    throw error;
  }
}

export const aptRepositoryModule = defineModule({
  name: 'ansible.builtin.apt_repository',
  summary: 'Adds or removes a one-line apt source, or an Ubuntu PPA.',
  arguments: repositoryArguments,
  async inspect(args, context) {
    const { repo, state } = args;
    const answers = await probe(context.host, {
      paths: sh`printf '%s\\n' /etc/apt/sources.list ${SOURCES_FOLDER}/*.list`,
      codename: sh`. /etc/os-release; printf %s "\${UBUNTU_CODENAME:-$VERSION_CODENAME}"`,
    });
    const ppa = parsePpa(repo);
    const codename = args.codename ?? answers.codename.stdout;
    const line = parseSourceLine(ppa ? ppaSource(ppa, codename) : repo);
    if (!line?.isEnabled || repo.trim().includes('\n')) throw new ModuleFailure(`Invalid repository string: ${repo}`);
    const name = args.filename
      ? `${args.filename}.list`
      : suggestedFileName(ppa ? `deb ${repo}_${codename}` : line.source);
    const paths = new Set([
      name.startsWith('/') ? name : `${SOURCES_FOLDER}/${name}`,
      ...nonEmptyLines(answers.paths.stdout),
    ]);
    const files = await readPaths(context.host, [...paths], { contentUpTo: CONTENT_LIMIT, literal: true });
    const edits = planEdits(args, line.source, files);
    const pathsOf = (chosen: (edit: Edit) => boolean): string[] => edits.filter(chosen).map(({ file }) => file.path);
    const result = {
      repo,
      state,
      sources_added: pathsOf(({ file }) => !file.content?.length),
      sources_removed: pathsOf(({ content }) => content.length === 0),
    };
    if (edits.length === 0) return { result };
    return {
      result,
      diffs: edits.map(({ file, content }) => contentDiff(file.path, file.content ?? Buffer.alloc(0), content)),
      async apply(host) {
        if (ppa && state === 'present') {
          const keyFile = await readPath(host, `/etc/apt/trusted.gpg.d/${ppa.owner}-ubuntu-${ppa.name}.gpg`);
          await writeFile(host, keyFile, await ppaKey(ppa, context, args.validate_certs), { mode: '0644' });
        }
        await storeAndUpdate(host, edits, args, context);
      },
    };
  },
});
