import { buffer } from 'node:stream/consumers';
import { execFileSync } from 'node:child_process';
import { progressStream } from '../../../src/cluster/supply/artifacts/push.js';
import { ArtifactStore } from '../../../src/cluster/supply/artifacts/store.js';
import { Bundle } from '../../../src/cluster/supply/bundle/bundle.js';
import { scratchFiles } from '../../support/scratch-files.js';

export const storeOf = (file: string) => new ArtifactStore({ cacheDir: scratchFiles({}), source: new Bundle(file) });

/** The bytes that a node would be sent, read by the system's tar: the image's name, and the text in its layer. */
export async function importedImage(archive) {
  const member = (input: Buffer, name: string) => execFileSync('tar', ['-xOf', '-', name], { input });
  const sent = await buffer(progressStream(archive));
  const blob = ({ digest }) => member(sent, `blobs/${digest.replace(':', '/')}`);
  const [entry] = JSON.parse(member(sent, 'index.json').toString()).manifests;
  const { layers } = JSON.parse(blob(entry).toString());
  return [entry.annotations['io.containerd.image.name'], member(blob(layers[0]), 'about').toString()];
}
