import PQueue from 'p-queue';
import { InputError } from '../core/errors.js';
import { download, DownloadError } from '../core/http/download.js';
import { httpGet } from '../core/http/get.js';
import { MAX_ARCHIVE_BYTES } from './archive.js';
import { withoutLogins, type Session } from './session.js';

const downloads = new PQueue({ concurrency: 8 });

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

export async function fetchArchive(url: string, path: string, session: Session, get?: typeof httpGet): Promise<void> {
  const { emit, signal, ignoresCerts } = session;
  // The query of a signed link is a credential too.
  const name = withoutLogins(url).replace(/\?.*/, '');
  emit({ type: 'notice', message: `Downloading ${name}` });
  get ??= (address, options) => httpGet(address, { ...options, skipVerify: ignoresCerts });
  try {
    await downloads.add(() => download(url, path, { name, emit, signal, get, maxBytes: MAX_ARCHIVE_BYTES }));
  } catch (error) {
    if (!(error instanceof DownloadError)) throw error;
    const fix = 'Check the address, and that this machine reaches it.';
    throw new InputError(`Cannot download ${name}: ${error.message}`, { fix });
  }
}
