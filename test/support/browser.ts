import { execFile } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { needProgram } from './programs.js';
import { scratchFiles } from './scratch-files.js';

/** The document as Chromium has it once the file has loaded. */
export async function documentInChromium(file: string): Promise<string> {
  await needProgram('chromium');
  const flags = [
    ...['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync'],
    ...['--disable-background-networking', '--disable-component-update', '--host-resolver-rules=MAP * ~NOTFOUND'],
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    `--user-data-dir=${scratchFiles({})}`,
  ];
  return (await promisify(execFile)('chromium', [...flags, '--dump-dom', pathToFileURL(file).href])).stdout;
}
