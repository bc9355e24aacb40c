import { ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { download } from '../../support/download.js';
import { dearmor, publicKeys } from '../keys/openpgp.js';

/** A personal package archive, named `ppa:owner/name`. */
export interface Ppa {
  readonly owner: string;
  readonly name: string;
}

export function parsePpa(repo: string): Ppa | undefined {
  const match = /^ppa:([\w.+-]+)(?:\/([\w.+-]+))?$/.exec(repo);
  return match ? { owner: match[1]!, name: match[2] ?? 'ppa' } : undefined;
}

export function ppaSource({ owner, name }: Ppa, codename: string): string {
  return `deb https://ppa.launchpadcontent.net/${owner}/${name}/ubuntu ${codename} main`;
}

/** The archive's signing key, checked against the fingerprint that Launchpad names. */
export async function ppaKey({ owner, name }: Ppa, context: ModuleContext, validateCerts: boolean): Promise<Buffer> {
  const about = await download(context, `https://api.launchpad.net/1.0/~${owner}/+archive/${name}`, validateCerts);
  const fingerprint = /"signing_key_fingerprint":\s*"([\dA-F]+)"/.exec(String(about))?.[1];
  if (!fingerprint) throw new ModuleFailure(`Launchpad names no signing key for ppa:${owner}/${name}`);
  const url = `https://keyserver.ubuntu.com/pks/lookup?op=get&search=0x${fingerprint}`;
  const key = await download(context, url, validateCerts);
  if (publicKeys(key, url).some((one) => !one.isSubkey && one.fingerprint !== fingerprint)) {
    throw new ModuleFailure(`The key server sent another key than ${fingerprint}`);
  }
  return dearmor(key);
}
