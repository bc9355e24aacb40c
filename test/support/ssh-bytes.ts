import type { Lab } from '../../src/lab/index.js';

/** What reaches a host's SSH port during the work, with the packets' headers. */
export async function bytesOverSsh(lab: Lab, host: string, work: () => Promise<unknown>): Promise<number> {
  const table = 'table inet counted { chain input { type filter hook input priority -400; tcp dport 22 counter; }; }';
  await lab.output(host, `echo '${table}' | nft -f -`);
  try {
    await work();
    return Number(/bytes (\d+)/.exec(await lab.output(host, 'nft list table inet counted'))![1]);
  } finally {
    await lab.output(host, 'nft delete table inet counted');
  }
}
