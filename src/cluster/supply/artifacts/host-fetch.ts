// A host fetches an artifact for itself, and installs its programs only if they have the sums that the controller found.
import { posix } from 'node:path';
import { downloadOutcome, downloadScript, type HostDownload } from '../../../modules/support/http/host-download.js';
import { EXIT_ON_SIGNALS, script, sh, type Command } from '../../../transport/command.js';
import type { CommandOptions, Host } from '../../../transport/host.js';
import type { Artifact } from '../../spec/versions/catalog.js';
import { RELEASES } from '../../spec/versions/releases.js';
import { installCommand, SUM_FUNCTION, type WantedFile } from './push.js';
import type { ArtifactFile } from './unpack.js';

const SILENCE_SECONDS = 5;
const INSTALLED = 'installed';

/** The controller's own files and loopback ports are not the host's. */
export function isRemote(url: URL): boolean {
  return url.protocol !== 'file:' && !/^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
}

/** Gives the reason if the host has not installed them all. `files` lie in one folder. */
export async function fetchOnHost(
  host: Host,
  artifact: Artifact & { readonly sha256: string },
  files: readonly (ArtifactFile & WantedFile)[],
  { leastRate, ...options }: Pick<CommandOptions, 'environment' | 'signal'> & Pick<HostDownload, 'leastRate'>,
): Promise<string | undefined> {
  const stage = posix.join(posix.dirname(files[0]!.destination), `.${artifact.name}-download.part`);
  const isArchive = RELEASES[artifact.name].packaging.type === 'archive';
  const fetched = posix.join(stage, isArchive ? '.archive' : artifact.name);
  const request = { url: new URL(artifact.url), timeout: SILENCE_SECONDS, leastRate, followRedirects: true };
  const { command: download, stdin } = downloadScript(request, sh`${fetched}`);
  const install = (file: ArtifactFile & WantedFile): Command => {
    const take = sh`find ${stage} -type f -name ${file.name} -exec mv -f {} "$unfinished" \\;`;
    // Before `||`, the subshell would not stop at its first failure.
    return sh`(${installCommand(file, file.destination, 0o755, take)}\n)\n[ $? = 0 ] || exit 1`;
  };
  const command = script([
    SUM_FUNCTION,
    sh`discard_stage() { rm -rf ${stage}; }; trap discard_stage EXIT; ${EXIT_ON_SIGNALS}`,
    sh`discard_stage; umask 022; mkdir -p ${stage} && chmod 700 ${stage} || exit`,
    sh`${download} || exit`,
    sh`sum=$(sum_of ${fetched}); [ "\${sum%% *}" = ${artifact.sha256} ] || exit 0`,
    isArchive ? sh`tar -xf ${fetched} --no-same-owner -C ${stage} || exit` : undefined,
    ...files.map(install),
    sh`echo ${INSTALLED}`,
  ]);
  const pending = (): string => `the download of ${artifact.fileName}`;
  const result = await host.run(command, { ...options, stdin, pending, mayLeaveProcesses: false });
  if (result.exitCode === 0 && result.stdout.endsWith(`\n${INSTALLED}\n`)) return undefined;
  const outcome = downloadOutcome(result);
  if (outcome.kind === 'no-program') return 'it has neither curl nor wget';
  if (outcome.kind === 'unreachable') return outcome.cause;
  return outcome.kind === 'status' ? `the server answers ${outcome.status}` : 'what it got has another SHA-256';
}
