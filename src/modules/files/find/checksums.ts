import { script, sh, type Command } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { inChunks } from '../../support/bulk-attributes.js';
import type { FileStatus } from '../../support/file-status.js';
import { operand } from '../../support/host-path.js';
import { readPaths, type ChecksumAlgorithm } from '../../support/read-path.js';

interface File {
  readonly path: string;
  readonly status: FileStatus;
}

const FILES_PER_READ = 20_000;
/** From here on OpenSSL, which uses the processor's instructions for hashes, makes up for its slow start. */
const WORTH_OPENSSL = 4 * 2 ** 20;

/** By path, for the files that can be read. One process serves hundreds. */
export async function readChecksums(
  host: HostReader,
  files: readonly File[],
  algorithm: ChecksumAlgorithm,
): Promise<Map<string, string | undefined>> {
  const sums = new Map<string, string>();
  for (const some of inChunks(files, FILES_PER_READ)) {
    const { stdout } = await host.read(
      script(inChunks(some.filter(hasPlainName)).map((chunk) => sumCommand(chunk, algorithm))),
    );
    for (const [, sum, path] of stdout.matchAll(/(?<=^|\n)([\da-f]+) [ *]([^\n]+)/g)) sums.set(path!, sum!);
  }
  const checksums = new Map(files.map(({ path }) => [path, sums.get(operand(path))]));
  // This tells a file that has gone or is closed to the user from a failure.
  const others = files.map(({ path }) => path).filter((path) => !checksums.get(path));
  for (const paths of inChunks(others, FILES_PER_READ))
    for (const { path, checksum } of await readPaths(host, paths, { literal: true, checksum: algorithm }))
      checksums.set(path, checksum);
  return checksums;
}

/** The programs differ in how they print any other. */
function hasPlainName({ path }: File): boolean {
  return !/[\n\r\\]/.test(path);
}

function sumCommand(files: readonly File[], algorithm: ChecksumAlgorithm): Command {
  const isLarge = files.reduce((bytes, { status }) => bytes + status.size, 0) >= WORTH_OPENSSL;
  const quick = isLarge ? sh`openssl dgst ${`-${algorithm}`} -r "$@" || ` : sh``;
  return sh`set -- ${files.map(({ path }) => operand(path))}; ${quick}${`${algorithm}sum`} "$@"`;
}
