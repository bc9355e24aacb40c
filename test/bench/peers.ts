// Ansible and Mitogen, found through the environment and set up for speed.
import { join } from 'node:path';
import { mitogenSettings } from '../support/mitogen.js';
import { timed, type Timed } from './measure.js';
import { checkRecap, type Pass, type Site } from './site.js';

export interface Peer {
  readonly name: string;
  /** Undefined if the peer is missing. `scratch` takes its sockets. */
  readonly run: ((site: Site, pass: Pass, scratch: string) => Promise<Timed>) | undefined;
}

function ansibleIn(folder: string, settings: NodeJS.ProcessEnv = {}): Peer['run'] {
  return async (site, pass, scratch) => {
    const env = {
      ANSIBLE_PIPELINING: 'true',
      ANSIBLE_FORKS: String(site.names.length),
      ANSIBLE_SSH_ARGS: '-o ControlMaster=auto -o ControlPersist=60s',
      ANSIBLE_SSH_CONTROL_PATH_DIR: scratch,
      ...settings,
    };
    return checkRecap(site, pass, await timed(join(folder, 'ansible-playbook'), site.args, { env }));
  };
}

export function peers(): Peer[] {
  const [ansible, mitogen] = [process.env.TSPROV_ANSIBLE, mitogenSettings()];
  return [
    { name: 'Ansible', run: ansible ? ansibleIn(ansible) : undefined },
    { name: 'Mitogen', run: ansible && mitogen ? ansibleIn(ansible, mitogen) : undefined },
  ];
}
