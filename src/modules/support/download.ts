import type { ModuleContext } from '../../engine/module.js';

export function isUrl(text: string): boolean {
  return /^https?:\/\//.test(text);
}

/** Fetches a URL as the host sees it. The HTTP client is loaded only by the few tasks that give one. */
export async function download({ host, signal }: ModuleContext, url: string, validateCerts = true): Promise<Buffer> {
  const { fetchUrl } = await import('./http/fetch-url.js');
  return fetchUrl(host, { url, validateCerts, signal });
}
