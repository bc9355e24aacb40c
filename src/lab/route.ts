import { InputError } from '../core/errors.js';
import type { ActivitySink } from '../core/events.js';
import { httpGet } from '../core/http/get.js';

/** Where images and programs come from: their publishers, or Debian's and conda-forge's packages. */
export type Route = 'publishers' | 'packages';

const publishers = ['https://dl.k8s.io/', 'https://github.com/', 'https://registry.k8s.io/v2/'];

/** TSPROV_LAB_ARTIFACTS decides; without it, the publishers are used if they all answer. */
export async function chooseRoute(
  context: { readonly emit?: ActivitySink | undefined },
  probeUrls: readonly string[] = publishers,
): Promise<Route> {
  const chosen = process.env.TSPROV_LAB_ARTIFACTS;
  if (chosen === 'publishers' || chosen === 'packages') return chosen;
  if (chosen) {
    throw new InputError(`TSPROV_LAB_ARTIFACTS is '${chosen}'`, { fix: "set it to 'packages' or 'publishers'" });
  }
  const answers = await Promise.all(probeUrls.map(answersAt));
  if (answers.every(Boolean)) return 'publishers';
  const message = `${probeUrls[answers.indexOf(false)]} does not answer: using Debian's and conda-forge's packages`;
  context.emit?.({ type: 'notice', message });
  return 'packages';
}

async function answersAt(url: string): Promise<boolean> {
  try {
    const response = await httpGet(url, { signal: AbortSignal.timeout(5000) });
    response.body.destroy();
    // A registry asks for a token with 401; a filtering proxy answers 403.
    return response.status < 500 && response.status !== 403;
  } catch {
    return false;
  }
}
