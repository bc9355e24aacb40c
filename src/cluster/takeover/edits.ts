// The record of what the inventory has changed in a host's files. With it, a run starts from the files as they were.
import { flagsAndVolumes, podIntent, withFlagsAndVolumes } from '../components/control-plane/adopted-edits.js';
import { etcdIntent } from '../components/etcd/adopted.js';
import { ownEnvironment } from '../components/etcd/configuration.js';
import { kubeletIntents, kubeletWords, wordsByName } from '../components/kubelet/adopted.js';
import { kubeletEnvironmentFile } from '../components/kubelet/config.js';
import { COMPONENTS, type Component } from '../components/kubelet/static-pod.js';
import { CONTAINERD_FORMATS, containerdIntents } from '../components/runtime/adopted.js';
import type { Cluster, ClusterHost } from '../hosts/cluster.js';
import { parseAssignments } from '../hosts/read.js';
import { environmentFile } from '../hosts/write.js';
import { EDITS_FILE, type AdoptedFiles, type FileFormat, type KubesprayFile } from '../spec/adoption.js';
import { editsText, nextEdits, parseEdits, withoutEdits, type Edits, type Intent } from '../spec/edits.js';
import type { JsonObject } from '../spec/kinds.js';
import { differingNames } from '../spec/meaning.js';
import { yamlObject, yamlText } from '../spec/objects/yaml.js';

const POD: FileFormat = { parse: flagsAndVolumes, print: withFlagsAndVolumes };

const FORMATS = {
  etcd: {
    parse: (text) => Object.fromEntries(parseAssignments(text)),
    print: (fields) => environmentFile(Object.entries(fields as Record<string, string>)),
  },
  kubelet: { parse: (text) => yamlObject<JsonObject>(text) as JsonObject, print: (fields) => yamlText(fields) },
  kubeletFlags: {
    parse: (text) => wordsByName(kubeletWords(text)),
    print(fields, text) {
      // A word that is no flag belongs to the one before it, so those that stay keep their places.
      const running = wordsByName(kubeletWords(text));
      const changed = differingNames(running, fields);
      const staying = kubeletWords(text).filter((word) => !changed.some((name) => running[name]?.includes(word)));
      return kubeletEnvironmentFile([...staying, ...changed.flatMap((name) => (fields[name] ?? []) as string[])]);
    },
  },
  ...(Object.fromEntries(COMPONENTS.map((name) => [name, POD])) as Record<Component, FileFormat>),
  ...CONTAINERD_FORMATS,
} satisfies Partial<Record<KubesprayFile, FileFormat>>;

type EditedFile = keyof typeof FORMATS;

const EDITED_FILES = Object.keys(FORMATS) as EditedFile[];

function recordIn({ edits }: AdoptedFiles, hostName: string): Edits {
  return parseEdits(edits, `${EDITS_FILE} on ${hostName}`);
}

/** The files as they would be if the inventory had changed nothing. */
export function uneditedFiles(own: AdoptedFiles, hostName: string): AdoptedFiles {
  const recorded = recordIn(own, hostName);
  const unedited = EDITED_FILES.filter((name) => recorded[name] && own[name] !== '').flatMap((name) => {
    const running = FORMATS[name].parse(own[name]);
    const fields = withoutEdits(running, recorded[name]);
    return fields === running ? [] : [[name, FORMATS[name].print(fields, own[name])] as const];
  });
  return { ...own, ...Object.fromEntries(unedited) };
}

function intentsOf(cluster: Cluster, host: ClusterHost): Partial<Record<EditedFile, Intent>> {
  const adoption = host.adoption!;
  const pods = host.isControlPlane ? COMPONENTS : [];
  return {
    ...(host.isEtcd && {
      etcd: etcdIntent(host, adoption, ownEnvironment(host, host.name, { members: '', state: 'new' })),
    }),
    ...(host.isNode && { ...kubeletIntents(cluster, host, adoption), ...containerdIntents(cluster, host, adoption) }),
    ...Object.fromEntries(pods.map((name) => [name, podIntent(cluster, host, name)])),
  };
}

/** The record that a host with these files needs: it has the edits that are to be made, and those still to be undone. */
export function recordOfEdits(cluster: Cluster, host: ClusterHost, running: AdoptedFiles): string {
  const [intents, recorded] = [intentsOf(cluster, host), recordIn(running, host.name)];
  const edits = EDITED_FILES.map((name) => {
    const intent = intents[name] ?? { before: {}, after: {} };
    return [name, nextEdits(intent, FORMATS[name].parse(running[name]), recorded[name])] as const;
  });
  return editsText(Object.fromEntries(edits));
}
