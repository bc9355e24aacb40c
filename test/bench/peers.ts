// Ansible, Mitogen and pyinfra, found through the environment and set up for speed.
import { join } from 'node:path';
import { mitogenSettings } from '../support/mitogen.js';
import { timed, type Timed } from './measure.js';
import { runPyinfra } from './pyinfra.js';
import { checkRecap, type Pass, type Site } from './site.js';

export interface Peer {
  readonly name: string;
  /** Undefined if the peer is missing. `scratch` takes its sockets. */
  readonly run: ((site: Site, pass: Pass, scratch: string) => Promise<Timed>) | undefined;
}

export function ansibleSettings(scratch: string, forks: number): NodeJS.ProcessEnv {
  return {
    ANSIBLE_PIPELINING: 'true',
    ANSIBLE_FORKS: String(forks),
    ANSIBLE_SSH_ARGS: '-o ControlMaster=auto -o ControlPersist=60s',
    ANSIBLE_SSH_CONTROL_PATH_DIR: scratch,
  };
}

function ansibleIn(folder: string, settings: NodeJS.ProcessEnv = {}): Peer['run'] {
  return async (site, pass, scratch) => {
    const env = { ...ansibleSettings(scratch, site.names.length), ...settings };
    return checkRecap(site, pass, await timed(join(folder, 'ansible-playbook'), site.args, { env }));
  };
}

export function peers(): Peer[] {
  const [ansible, mitogen, pyinfra] = [process.env.TSPROV_ANSIBLE, mitogenSettings(), process.env.TSPROV_PYINFRA];
  return [
    { name: 'Ansible', run: ansible ? ansibleIn(ansible) : undefined },
    { name: 'Mitogen', run: ansible && mitogen ? ansibleIn(ansible, mitogen) : undefined },
    { name: 'pyinfra', run: pyinfra ? (...args) => runPyinfra(pyinfra, ...args) : undefined },
  ];
}
