import { temporaryLab } from '../support/lab.js';

export interface Server {
  readonly address: string;
  readonly port: number;
}

/** SSH servers with Python, on which `user` may become root and write below `folder`. */
export interface Hosts {
  readonly servers: readonly Server[];
  readonly user: string;
  readonly privateKey: string;
  readonly knownHosts: string;
  readonly folder: string;
}

export async function withHosts(count: number, work: (hosts: Hosts) => Promise<void>): Promise<void> {
  const { lab, remove } = await temporaryLab({ kind: 'ssh', python: true, nodes: count });
  try {
    const { privateKey, knownHosts } = lab;
    const servers = lab.hosts.map(({ ssh }) => ssh);
    await work({ servers, user: 'ops', privateKey, knownHosts, folder: '/srv/bench' });
  } finally {
    await remove();
  }
}
