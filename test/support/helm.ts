import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileSha256 } from '../../src/cluster/supply/artifacts/sums.js';
import { unpackConda } from '../../src/lab/artifacts/sources.js';
import { buildOnce } from '../../src/lab/cache.js';
import { printActivity } from './lab-process.js';

const VERSION = '3.19.0';

/** conda-forge's Helm, and the variables with which tsprov takes it for the publisher's. */
export async function realHelm() {
  const [context, specs] = [{ emit: printActivity }, [`kubernetes-helm=${VERSION}`]];
  const folder = await buildOnce('helm', specs, context, async (dir) => {
    await unpackConda(join(dir, 'conda'), specs, context);
    execFileSync('tar', ['-czf', join(dir, 'helm.tar.gz'), '-C', join(dir, 'conda'), 'bin/helm']);
  });
  const archive = join(folder, 'helm.tar.gz');
  const checksum = await fileSha256(archive);
  const variables = { helm_version: VERSION, helm_download_url: archive, helm_archive_checksum: checksum };
  return { program: join(folder, 'conda/bin/helm'), variables };
}

/** The files of a chart, for `scratchFiles`. */
export function chartFiles(name: string, templates: Record<string, string>, version = '1.0.0') {
  const files = Object.entries(templates).map(([file, text]) => [`${name}/templates/${file}`, text]);
  return {
    [`${name}/Chart.yaml`]: `{apiVersion: v2, name: ${name}, version: ${version}}`,
    ...Object.fromEntries(files),
  };
}

export const deploymentText = (name: string, image: string) => `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      terminationGracePeriodSeconds: 0
      tolerations: [{operator: Exists}]
      containers:
        - name: main
          image: ${image}
          command: [sleep, "3600"]
`;
