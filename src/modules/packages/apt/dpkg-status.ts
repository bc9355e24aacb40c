import { sh } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';

export interface DpkgPackage {
  /** With `:architecture` if that is not the host's own. */
  readonly name: string;
  readonly version: string;
  /** False when only configuration files are left, or the installation broke off. */
  readonly isInstalled: boolean;
  /** True for a broken installation too, which removal must clear away. */
  readonly hasFiles: boolean;
  readonly provides: readonly string[];
}

export interface DpkgStatus {
  readonly architecture: string;
  readonly packages: ReadonlyMap<string, DpkgPackage>;
}

export const DPKG_STATUS = sh`dpkg --print-architecture &&
  dpkg-query -W -f '\${Package}\\t\${Architecture}\\t\${Version}\\t\${db:Status-Status}\\t\${Provides}\\n'`;

/** The name by which apt and `DpkgStatus` know a package. */
export function shortName(name: string, architecture: string): string {
  const [base = '', own] = name.split(':');
  return own === 'all' || own === 'any' || own === architecture ? base : name;
}

export function parseDpkgStatus(output: string): DpkgStatus {
  const [architecture = '', ...rows] = nonEmptyLines(output);
  const packages = new Map<string, DpkgPackage>();
  for (const row of rows) {
    const [base, own, version = '', status = '', provided = ''] = row.split('\t');
    if (status === 'not-installed') continue;
    const name = shortName(`${base}:${own}`, architecture);
    const provides = provided.split(',').map((entry) => entry.trim().split(' ')[0]!);
    packages.set(name, {
      name,
      version,
      isInstalled: /^(installed|triggers-)/.test(status),
      hasFiles: status !== 'config-files',
      provides,
    });
  }
  return { architecture, packages };
}
