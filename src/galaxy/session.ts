import { InputError } from '../core/errors.js';
import type { ActivitySink } from '../core/events.js';
import type { SourcePosition } from '../core/source.js';
import type { GalaxyServer } from './server.js';

/** What one `install` works with. */
export interface Session {
  /** In the order in which they are asked. */
  readonly servers: readonly GalaxyServer[];
  /** The configured server of that name or URL, or else one with no credentials. */
  serverFor(source: string): GalaxyServer;
  readonly ignoresCerts: boolean;
  readonly emit: ActivitySink;
  readonly signal: AbortSignal;
}

export interface InstallOptions {
  /** Replaces what was asked for, even if it is installed. */
  readonly force?: boolean | undefined;
  readonly forceWithDeps?: boolean | undefined;
  readonly withoutDeps?: boolean | undefined;
  /** Installs the rest when something cannot be fetched. */
  readonly ignoreErrors?: boolean | undefined;
}

/** Hides the login of each URL in the text. */
export function withoutLogins(text: string): string {
  return text.replace(/(\w:\/\/)[^/\s]+@/g, '$1***@');
}

/** Gives an error the line that asked for the role or collection, unless it has one of its own. */
export async function blaming<T>(position: SourcePosition | undefined, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError) || error.position) throw error;
    throw new InputError(withoutLogins(error.message), { position, fix: error.fix });
  }
}

/** Waits for all the work, so that none of it outlives a failure. With `ignoreErrors`, what fails is left out. */
export async function allFetched<T>(
  work: readonly Promise<T>[],
  { emit }: Session,
  { ignoreErrors }: InstallOptions,
): Promise<T[]> {
  return (await Promise.allSettled(work)).flatMap((outcome) => {
    if (outcome.status === 'fulfilled') return [outcome.value];
    const error: unknown = outcome.reason;
    if (!ignoreErrors || !(error instanceof InputError)) throw error;
    emit({ type: 'warning', message: `${error.message}. It is left out.`, position: error.position });
    return [];
  });
}
