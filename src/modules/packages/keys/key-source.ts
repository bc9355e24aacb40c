import type { ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { download, isUrl } from '../../support/download.js';
import { hostPath } from '../../support/host-path.js';
import { mustSucceed } from '../../support/must-succeed.js';

/** The bytes at a URL, or in a file on the host. */
export async function readKey(context: ModuleContext, source: string, validateCerts: boolean): Promise<Buffer> {
  if (isUrl(source)) return download(context, source, validateCerts);
  const output = await context.host.read(sh`cat -- ${hostPath(source.replace(/^file:\/\//, ''))}`);
  return mustSucceed(output, `read the key ${source}`).stdoutBytes;
}
