import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';

const TIMEOUT_SECONDS = 2;

/** Whether packets get from the host to an address and back: a refusal proves that as well as a connection. */
export async function isReachable(host: HostReader, address: string, port: number): Promise<boolean> {
  const connect = 'exec 3<>"/dev/tcp/$0/$1"';
  const result = await host.read(sh`LC_ALL=C timeout ${TIMEOUT_SECONDS} bash -c ${connect} ${address} ${port}`);
  return result.exitCode === 0 || result.stderr.includes('Connection refused');
}
