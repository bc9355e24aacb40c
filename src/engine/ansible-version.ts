import { sep } from 'node:path';
import type { AnsibleConfig } from '../core/ansible-config.js';
import { InputError } from '../core/errors.js';
import { packageFile } from '../core/package-files.js';
import type { TemplateEnvironment, Typing } from '../template/templar.js';

const REPORTED_VERSION = '2.18.0';

export type AnsibleVersion = Readonly<Record<'major' | 'minor' | 'revision', number> & { full: string }>;

/** The release of ansible-core that a run stands in for. */
export function ansibleVersion(): AnsibleVersion {
  const stated = process.env.TSPROV_ANSIBLE_VERSION || REPORTED_VERSION;
  const parts = /^(\d+)\.(\d+)(?:\.(\d+))?/.exec(stated);
  if (!parts) {
    const fix = 'Name a release of ansible-core, such as 2.19.0.';
    throw new InputError(`TSPROV_ANSIBLE_VERSION is '${stated}', which is no version`, { fix });
  }
  const [major, minor, revision] = [Number(parts[1]), Number(parts[2]), Number(parts[3] ?? 0)];
  const full = /^\d+\.\d+$/.test(stated) ? `${stated}.0` : stated;
  return { full, major, minor, revision };
}

/** The bundled playbooks and roles are written for the default, and keep it whatever the user has chosen. */
export function typingByFile({ jinja2Native }: AnsibleConfig): TemplateEnvironment['typingOf'] {
  const { major, minor } = ansibleVersion();
  const chosen: Typing = major > 2 || (major === 2 && minor >= 19) ? 'native' : jinja2Native ? 'literal' : 'text';
  if (chosen === 'text') return undefined;
  const bundled = ['roles', 'playbooks'].map((folder) => packageFile(folder) + sep);
  return (file) => (bundled.some((folder) => file?.startsWith(folder)) ? 'text' : chosen);
}
