import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { defaultVersion, releasesOf } from '../../cluster/spec/versions/lookup.js';
import { writeImageArchive } from './archives.js';
import { fillBusybox } from './kubernetes.js';
import type { Assembly } from './publish.js';
import { unpackDebian } from './sources.js';

/** The tag that an inventory asks for by default. The program inside is Debian 12's. */
export const nginxTag = defaultVersion('nginx_image_tag');

const packages = ['nginx', 'libnginx-mod-stream', 'libc6', 'libcrypt1', 'libpcre2-8-0', 'libssl3', 'zlib1g'];

/** The publisher's nginx has the stream module built in, and Debian's has to load it. */
const wrapper = `#!/bin/sh
directives='load_module /usr/lib/nginx/modules/ngx_stream_module.so;'
if [ "$1" = -g ]; then directives="$directives $2"; shift 2; fi
exec /usr/sbin/nginx -g "$directives" "$@"
`;

export function assembleNginx(assembly: Assembly): Promise<void> {
  async function fill(root: string): Promise<void> {
    await fillBusybox(root, assembly);
    await unpackDebian(root, 'bookworm', packages, assembly);
    await rm(join(root, 'usr/share'), { recursive: true });
    for (const folder of ['usr/local/bin', 'run', 'var/log/nginx', 'var/lib/nginx']) {
      await mkdir(join(root, folder), { recursive: true });
    }
    await writeFile(join(root, 'usr/local/bin/nginx'), wrapper, { mode: 0o755 });
    await writeFile(join(root, 'etc/passwd'), 'root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n');
    await writeFile(join(root, 'etc/group'), 'root:x:0:\nnogroup:x:65534:\n');
  }
  const names = releasesOf('nginx_image_tag').map(({ version }) => `docker.io/library/nginx:${version}`);
  const recipe = { names, command: ['nginx', '-g', 'daemon off;'], fill };
  return writeImageArchive(join(assembly.dir, 'images', 'nginx.tar'), recipe, assembly.architecture, assembly);
}
