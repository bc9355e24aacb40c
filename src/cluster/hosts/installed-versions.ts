// The versions of the programs and static pods on one host.
import { sh } from '../../transport/command.js';
import { hintFrom, linesMatching, searchFor, textOf, type Question } from '../../transport/question.js';
import { API_PROXY_MANIFEST, CNI_BIN_DIR, ETCD_MANIFEST, MANIFEST_DIR } from '../spec/layout.js';
import type { HostSettings } from '../spec/variables.js';
import { versionWithSum } from '../spec/versions/lookup.js';
import { RELEASES, type ArtifactName } from '../spec/versions/releases.js';
import type { Versions, VersionVariable } from '../spec/versions/table.js';
import { known, tagOf, versionOfTag } from '../spec/versions/tags.js';
import { CONTAINERD_CONFIG_FILE } from './resources.js';

/** Each artifact's program, and how to ask it. Calico brings some of the CNI plugins too, but not `bridge`. */
const PROGRAMS = {
  kubelet: ['kubelet', '--version'],
  etcd: ['etcd', '--version'],
  containerd: ['containerd', '--version'],
  runc: ['runc', '--version'],
  cni: ['bridge', '--version'],
  crictl: ['crictl', '--version'],
  helm: ['helm', 'version', '--short'],
} as const;

type Program = keyof typeof PROGRAMS;
export type VersionSection = `${Program}Version` | 'records' | 'etcdPod' | 'proxyPod' | 'kubeVipImage' | 'sandboxImage';

const PROGRAM_NAMES = Object.keys(PROGRAMS) as Program[];

export interface InstalledVersions {
  /** Of what belongs to the cluster: a program that tsprov sent, or that the host is set up to run. */
  readonly versions: Versions;
  /** The sum of the download that tsprov installed each artifact from. */
  readonly origins: Readonly<Partial<Record<ArtifactName, string>>>;
}

const UNITS = ['etcd', 'kubelet', 'containerd'].map((name) => `/etc/systemd/system/${name}.service`);

export function versionCommands({ bin_dir: binDir }: HostSettings): Record<VersionSection, Question> {
  // If bin_dir has changed, the programs are still where the units start them.
  const folders = sh`${binDir} $(sed -n 's|^ExecStart=\\(/[^ ]*\\)/.*|\\1|p' ${UNITS})`;
  const programs = PROGRAM_NAMES.map((artifact) => {
    const [name, ...words] = PROGRAMS[artifact];
    const ask = sh`for folder in ${artifact === 'cni' ? CNI_BIN_DIR : folders}; do
      [ ! -x "$folder"/${name} ] || exec "$folder"/${name} ${words} </dev/null 2>&1
    done`;
    return [`${artifact}Version`, hintFrom(`the version of ${name}`, ask)];
  });
  return {
    ...(Object.fromEntries(programs) as Record<`${Program}Version`, Question>),
    records: searchFor(
      'the records of the installed programs',
      sh`for folder in ${folders}; do grep -H . "$folder"/.*.tsprov; done; grep -H . ${CNI_BIN_DIR}/.bridge.tsprov`,
    ),
    etcdPod: textOf(ETCD_MANIFEST),
    proxyPod: textOf(API_PROXY_MANIFEST),
    kubeVipImage: linesMatching(' image: ', `${MANIFEST_DIR}/kube-vip.yml`),
    sandboxImage: linesMatching('^ *sandbox(_image)? *=', CONTAINERD_CONFIG_FILE),
  };
}

export function parseVersions(
  output: Readonly<Record<VersionSection, string>>,
  isSetUp: { readonly etcd: boolean; readonly kubelet: boolean },
): InstalledVersions {
  const records = [...output.records.matchAll(/\/\.([\w-]+)\.tsprov:\w{64} (\w{64})\//g)].reverse();
  const origins = Object.fromEntries(Array.from(records, ([, name, sum]) => [name === 'bridge' ? 'cni' : name!, sum!]));
  const versions: Partial<Record<VersionVariable, string | undefined>> = {};
  for (const name of PROGRAM_NAMES) {
    const [variable, origin] = [RELEASES[name].variables.version, origins[name]];
    if (origin === undefined && !(name === 'etcd' ? isSetUp.etcd : isSetUp.kubelet)) continue;
    const said = versionOfTag(/^(?:.*? )?(v?\d+\.\d+\.\d+\S*)/.exec(output[`${name}Version`])?.[1]);
    // A program that is damaged cannot say, but its record still can.
    versions[variable] = said ?? (origin && versionWithSum(variable, origin));
  }
  versions.etcd_version = versionOfTag(tagIn(output.etcdPod)) ?? versions.etcd_version;
  versions[output.proxyPod.includes('name: haproxy') ? 'haproxy_image_tag' : 'nginx_image_tag'] = tagIn(
    output.proxyPod,
  );
  versions.kube_vip_version = versionOfTag(tagIn(output.kubeVipImage));
  if (origins.containerd !== undefined || isSetUp.kubelet) versions.pod_infra_image_tag = tagIn(output.sandboxImage);
  return { versions: known(versions), origins };
}

/** Of the first image in a manifest, or in containerd's configuration. */
function tagIn(text: string): string | undefined {
  return tagOf(/(?: image: |^ *sandbox\w* *= *)["']?([^\s"']+)/m.exec(text)?.[1] ?? '');
}
