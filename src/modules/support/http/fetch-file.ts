import type { Inspection, ModuleContext } from '../../../engine/module.js';
import type { StreamedContent } from '../write-file.js';
import { discarding, withDownload } from './fetch-url.js';
import { HostClient, type HostClientOptions } from './host-client.js';
import { ClientUnfit, openUrl, type UrlRequest, type UrlResponse } from './open-url.js';

export interface FetchedFile {
  /** A path on the host, or a file on the controller. */
  readonly content: string | StreamedContent;
  readonly digests: Readonly<Record<string, string>>;
}

export interface FilePlans {
  readonly withFile: (response: UrlResponse, file: FetchedFile) => Promise<Inspection>;
  /** For any status but 200. */
  readonly without: (response: UrlResponse) => Inspection;
}

/**
 * Downloads a file, and keeps it until its plan has been applied. The host's curl or wget fetches it. If they are
 * missing or get no reply, the controller asks through the host, and so also words the failure.
 */
export async function fetchFile(
  { host, checkMode }: Pick<ModuleContext, 'host' | 'checkMode'>,
  request: UrlRequest,
  options: HostClientOptions,
  { withFile, without }: FilePlans,
): Promise<Inspection> {
  if (!host.isController) {
    const client = new HostClient(host, request, options);
    try {
      return await discarding(
        () => client.discard(),
        checkMode,
        async () => {
          const response = await openUrl(host, request, client);
          if (response.status !== 200) return without(response);
          return withFile(response, { content: client.path, digests: client.digests });
        },
      );
    } catch (error) {
      if (!(error instanceof ClientUnfit)) throw error;
    }
  }
  const response = await openUrl(host, request);
  if (response.status === 200)
    return withDownload(response, { ...options, checkMode }, (file) => withFile(response, file));
  response.body.destroy();
  return without(response);
}
