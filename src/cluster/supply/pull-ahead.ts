// Pulls images in the background. It asks containerd as the kubelet does, so mirrors, logins and the proxy apply. What
// fails here is left to the kubelet, whose failure is the one that is reported.
import { script, sh, type Command } from '../../transport/command.js';
import { onHost, type Change } from '../hosts/change.js';
import { hostNamed, type ClusterHost } from '../hosts/cluster.js';
import { mustRun, writeFiles, type NamedHost } from '../hosts/write.js';
import { CRI_SOCKET } from '../spec/layout.js';
import { listImages } from './artifacts/images.js';
import { parseImages } from './registry/reference.js';
import type { Supplies } from './supplies.js';

const UNIT = 'tsprov-pull-images';
const SCRIPT = `/run/${UNIT}.sh`;
const LIMIT_SECONDS = 900;

/** A protobuf message whose first field holds these bytes. */
function firstField(content: Buffer): Buffer {
  const length = content.length < 128 ? [content.length] : [(content.length & 127) | 128, content.length >> 7];
  return Buffer.concat([Buffer.from([0x0a, ...length]), content]);
}

function pullCommand(image: string): Command {
  const message = firstField(firstField(Buffer.from(image)));
  const frame = [0, 0, 0, message.length >> 8, message.length & 255, ...message];
  return sh`printf ${frame.map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')} |
    curl -q -sS -o /dev/null -m ${LIMIT_SECONDS} --noproxy '*' --http2-prior-knowledge --unix-socket ${new URL(CRI_SOCKET).pathname} \\
    -H 'content-type: application/grpc' --data-binary @- http://localhost/runtime.v1.ImageService/PullImage`;
}

/** A unit of its own neither holds the run's lease nor ends with its connection. */
export async function startPulls(host: NamedHost, images: readonly string[]): Promise<void> {
  await writeFiles(host, [
    { path: SCRIPT, content: script([...images.map(pullCommand), sh`rm -f ${SCRIPT}`]).text, mode: '0600' },
  ]);
  const start = sh`systemctl is-active --quiet ${UNIT} || systemd-run --quiet --collect --unit ${UNIT} sh ${SCRIPT}`;
  await mustRun(host, 'start pulling images', start);
}

export async function inspectPulls(supplies: Supplies, host: ClusterHost, wanted: readonly string[]): Promise<Change> {
  const archived = (await supplies.imageArchives(host)).flatMap(({ images }) => images.map(({ name }) => name));
  let lacking = [...new Set(parseImages(wanted).map(({ name }) => name))].filter((name) => !archived.includes(name));
  if (lacking.length > 0) {
    const held = (await listImages(host.remote, host.settings.bin_dir)).split(/\s+/);
    lacking = lacking.filter((name) => !held.includes(name));
  }
  return {
    steps: lacking.length > 0 ? [onHost(`start pulling ${lacking.join(', ')}`, host.name)] : [],
    apply: (cluster) => startPulls(hostNamed(cluster, host.name), lacking),
  };
}
