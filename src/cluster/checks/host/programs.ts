import { finding } from '../../../core/findings.js';
import { sh } from '../../../transport/command.js';
import { readSections } from '../../../transport/probe.js';
import { fromFiles } from '../../../transport/question.js';
import { replacementOf } from '../../hosts/units.js';
import { ELF_HEADER_BYTES, headerArchitecture } from '../../supply/artifacts/elf.js';
import { architectureOf } from '../../supply/supplies.js';
import { eachHost } from '../live.js';

/** For a diagnosis: `apply` replaces a program that is not the one that it wants. */
export const installedProgramCheck = eachHost('installed-programs', async (host, { purpose }) => {
  const { installed, machine } = host.survey;
  const architecture = architectureOf(machine);
  const names = [...(installed.etcd ? ['etcd'] : []), ...(installed.kubelet ? ['kubelet', 'containerd', 'runc'] : [])];
  if (purpose === 'preflight' || !architecture || names.length === 0) return [];
  const paths = names.map((name) => `${host.settings.bin_dir}/${name}`);
  const headers = await readSections(
    host.remote,
    Object.fromEntries(paths.map((path) => [path, fromFiles(path, sh`od -An -v -tx1 -N ${ELF_HEADER_BYTES} ${path}`)])),
  );
  return paths.flatMap((path) => {
    const builtFor = headerArchitecture(Buffer.from(headers[path]!.replace(/\s/g, ''), 'hex'));
    if (builtFor === undefined || builtFor === architecture) return [];
    return finding({
      code: 'arch-mismatch',
      hosts: [host.name],
      message: `${path} on ${host.name} is built for ${builtFor}, but the host is ${architecture}`,
      fix: `Run apply, which installs the ${architecture} build.`,
    });
  });
});

/** For a diagnosis: `apply` restarts such a service. etcd's own rules compare the versions of its members. */
export const replacedProgramCheck = eachHost('replaced-programs', async (host, { purpose }) => {
  if (purpose === 'preflight' || !host.survey.installed.kubelet) return [];
  const pathOf = (name: string): string => `${host.settings.bin_dir}/${name}`;
  const questions = ['containerd', 'kubelet'].map(
    (name) => [name, replacementOf(`${name}.service`, pathOf(name))] as const,
  );
  const found = Object.entries(await readSections(host.remote, Object.fromEntries(questions)));
  return found.flatMap(([name, output]) => {
    if (output === '') return [];
    return finding({
      code: 'program-replaced',
      severity: 'warning',
      hosts: [host.name],
      message: `${pathOf(name)} on ${host.name} is not the program that runs, and the next start of ${name}.service will run it`,
      fix: 'State the version that you want, and run apply.',
    });
  });
});
