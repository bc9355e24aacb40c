import { sh, type Command } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import { fnmatch } from '../../../values/fnmatch.js';
import { words } from '../../support/system-tools.js';
import { compareRpmVersions } from './rpm-version.js';

export interface RpmPackage {
  readonly name: string;
  readonly epoch: string;
  readonly version: string;
  readonly release: string;
  readonly arch: string;
}

export function queryRpm(root: string, ...selection: string[]): Command {
  const format = '%{NAME} %{EPOCHNUM} %{VERSION} %{RELEASE} %{ARCH}\\n';
  return sh`rpm --root ${root} --nodigest --nosignature -q --qf ${format} ${selection}`;
}

export function parsePackages(output: string): RpmPackage[] {
  return nonEmptyLines(output).map((line) => {
    const [name = '', epoch = '0', version = '', release = '', arch = ''] = words(line);
    return { name, epoch, version, release, arch };
  });
}

function fullVersion({ epoch, version, release }: RpmPackage): string {
  return `${epoch}:${version}-${release}`;
}

export function fullName({ name, epoch, version, release, arch }: RpmPackage): string {
  return `${name}-${epoch === '0' ? '' : `${epoch}:`}${version}-${release}.${arch}`;
}

function spellings({ name, epoch, version, release, arch }: RpmPackage): string[] {
  const versions = [version, `${version}-${release}`].flatMap((text) => [`-${text}`, `-${epoch}:${text}`]);
  return ['', ...versions].flatMap((suffix) => [name + suffix, `${name}${suffix}.${arch}`]);
}

/** Whether a package is what a spec such as `nginx`, `nginx-1.20*`, `nginx.x86_64` or `nginx >= 1.20` names. */
export function matchesSpec(rpm: RpmPackage, spec: string): boolean {
  const [, name, operator, version = ''] = /^([^\s<>=]+)\s*([<>]=?|=)\s*(\S+)$/.exec(spec) ?? [];
  if (operator === undefined) return spellings(rpm).some((spelling) => fnmatch(spelling, spec));
  const order = compareRpmVersions(fullVersion(rpm), version);
  return rpm.name === name && operator.includes(order < 0 ? '<' : order > 0 ? '>' : '=');
}

/** Whether installing a spec such as `nginx-1.18` would replace this package with an older one. */
export function isNewerThanSpec(rpm: RpmPackage, spec: string): boolean {
  const wanted = spec.startsWith(rpm.name) && /^(?:-|\s*=\s*)(\d[^*?[]*)$/.exec(spec.slice(rpm.name.length));
  return wanted ? compareRpmVersions(fullVersion(rpm), wanted[1]!.replace(`.${rpm.arch}`, '')) > 0 : false;
}
