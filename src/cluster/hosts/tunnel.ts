// A service that is asked through SSH looks sick when it is the host or the link that has failed.
import { FindingsError, InputError } from '../../core/errors.js';
import { timeoutSignal } from '../../core/wait-clock.js';
import { sh } from '../../transport/command.js';
import { DialError } from '../../transport/errors.js';
import type { HostReader } from '../../transport/host.js';

/**
 * Runs `talk`, which uses `dial`. If that fails, the host is asked whether it is still there, and is named if not.
 * If only its connection was lost meanwhile, `afterCut` gives the result: by default a second try.
 */
export async function throughHost<T>(
  remote: HostReader,
  talk: () => Promise<T>,
  { afterCut = talk, signal }: { afterCut?: (error: unknown) => Promise<T>; signal?: AbortSignal | undefined } = {},
): Promise<T> {
  const { logins } = remote;
  try {
    return await talk();
  } catch (error) {
    const isHostsAnswer = error instanceof DialError && error.reason !== 'timed-out';
    if (signal?.aborted || isHostsAnswer || error instanceof FindingsError || error instanceof InputError) throw error;
    await remote.read(sh`:`, { pending: () => 'the host to answer', ...(signal && { signal }) });
    if (remote.logins === logins) throw error;
    return afterCut(error);
  }
}

/** For `catch`: the service's failure becomes a value, and a failure to look at it is thrown on. */
export function ifServiceFails<T>(value: (error: unknown) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof FindingsError) throw error;
    return value(error);
  };
}

/** Whether the host can open a connection to that port. */
export function canDial(remote: HostReader, address: string, port: number, timeoutMs: number): Promise<boolean> {
  return throughHost(remote, () => remote.dial(address, port, timeoutSignal(timeoutMs))).then(
    (stream) => Boolean(stream.destroy()),
    ifServiceFails(() => false),
  );
}
