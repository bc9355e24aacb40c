import type { HostFile } from '../../hosts/write.js';
import { yamlText } from '../../spec/objects/yaml.js';
import type { Volume } from '../kubelet/static-pod.js';

export interface ComponentOptions {
  /** An undefined flag is taken away from a pod that has it. */
  readonly flags: Readonly<Record<string, string | undefined>>;
  readonly volumes: readonly Volume[];
  readonly files: readonly HostFile[];
}

/** A YAML file that the pod sees where the host has it. */
export function mountedFile(name: string, path: string, content: object): Omit<ComponentOptions, 'flags'> {
  return {
    volumes: [{ name, hostPath: path, mountPath: path, readOnly: true, pathType: 'File' }],
    files: [{ path, content: yamlText(content), mode: '0640' }],
  };
}
