import { sep } from 'node:path';
import type { AnsibleConfig } from '../core/ansible-config.js';
import { packageFile } from '../core/package-files.js';
import type { TemplateEnvironment, Typing } from '../template/templar.js';

const REPORTED_VERSION = '2.18.0';

export type AnsibleVersion = Readonly<Record<'major' | 'minor' | 'revision', number> & { full: string }>;

/** The release of ansible-core that a run stands in for. */
export function ansibleVersion(): AnsibleVersion {
  const full = process.env.TSPROV_ANSIBLE_VERSION || REPORTED_VERSION;
  const [major = 0, minor = 0, revision = 0] = full.split('.').map((part) => Number.parseInt(part));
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
