import { separatorFor } from '../../transport/batch.js';
import { Command, sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { parseStatus, SET_STATUS_FORMAT, type FileStatus } from './file-status.js';
import { assignPath } from './host-path.js';
import { mustSucceed } from './must-succeed.js';

/** From here on, exit codes say that `find` did not run to its end. */
const CANNOT_RUN = 126;

export interface TreeEntry {
  /** From the root, without a leading slash. */
  readonly name: string;
  /** Of the entry itself, even where links are followed. */
  readonly status: FileStatus;
}

export interface Tree {
  readonly entries: readonly TreeEntry[];
  /** What could not be read, one message a line. */
  readonly problems: readonly string[];
}

export interface TreeOptions {
  readonly depth?: number | undefined;
  /** Descends into links to folders. */
  readonly follow?: boolean;
}

/** Everything below a path, each folder before its content, in one round trip. A string is taken literally. */
export async function listTree(
  host: HostReader,
  root: Command | string,
  { depth, follow }: TreeOptions = {},
): Promise<Tree> {
  const shown = typeof root === 'string' ? root : root.text;
  const boundary = separatorFor(host, shown);
  const limits = ['-mindepth', 1, ...(depth === undefined ? [] : ['-maxdepth', depth])];
  const result = await host.read(
    sh`${new Command(SET_STATUS_FORMAT)}; ${assignPath('root', root)}
cd "$root" &&
LC_ALL=C find ${follow ? ['-L'] : []} . ${limits} -exec stat -c "$format %n"${boundary} {} +`,
  );
  if (result.exitCode >= CANNOT_RUN) mustSucceed(result, `list ${shown}`);
  const { stdout, stderr } = result;
  const records = stdout.split(`${boundary}\n`).slice(0, -1);
  const entries = records.map((record) => {
    const cut = record.indexOf(' ./');
    return { name: record.slice(cut + 3), status: parseStatus(record.slice(0, cut)) };
  });
  return { entries, problems: stderr.split('\n').filter(Boolean) };
}

/** Joins without tidying, as Ansible does: what the user wrote comes back in results. */
export function joinPath(folder: string, name: string): string {
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}
