import { sh, type Command } from '../../transport/command.js';

/** A file that a change would write. */
export interface UpcomingFile {
  readonly host: string;
  readonly path: string;
  /** Left out where it is not known yet, as for a certificate that has still to be issued. */
  readonly content?: string | undefined;
}

/** One host's upcoming files: the content by path. */
export type UpcomingFiles = ReadonlyMap<string, string>;

const UNKNOWN_CONTENT = 'unlike any file that is there now\n';

/** What the earlier steps of a plan would have written, so that the later ones decide as they will in `apply`. */
export class Forecast {
  private readonly byHost = new Map<string, Map<string, string>>();
  private readonly restarts = new Set<string>();

  noteRestart(host: string, parts: readonly string[]): void {
    for (const part of parts) this.restarts.add(`${part} ${host}`);
  }

  isRestarted(host: string, part: string): boolean {
    return this.restarts.has(`${part} ${host}`);
  }

  note({ host, path, content = UNKNOWN_CONTENT }: UpcomingFile): void {
    this.byHost.set(host, (this.byHost.get(host) ?? new Map<string, string>()).set(path, content));
  }

  /** Those of `paths` that would have been written on the host. */
  among(host: string, paths: readonly string[]): UpcomingFiles {
    return new Map([...(this.byHost.get(host) ?? [])].filter(([path]) => paths.includes(path)));
  }
}

/** Prints a file as it will be. The command may hold a key, so it is read with `isSecret`. */
export function printUpcoming(upcoming: UpcomingFiles, path: string): Command {
  const content = upcoming.get(path);
  return content === undefined ? sh`cat ${path}` : sh`printf %s ${content}`;
}
