import type { Architecture } from '../../cluster/spec/versions/catalog.js';
import type { LabShape } from '../options.js';

export interface ArtifactRequest extends Pick<LabShape, 'kubeVersion' | 'etcdVersion'> {
  readonly architecture: Architecture;
  /** Without it, only etcd is provided. */
  readonly kubernetes: boolean;
}

export interface LabArtifacts {
  /** What an inventory sets to install these. Passed as extra variables, they make a running lab ask for them. */
  readonly variables: Readonly<Record<string, string>>;
  /** kubeadm's checks that these builds fail. */
  readonly waivers: readonly string[];
  /** A kubectl that runs on this machine. */
  readonly kubectl?: string;
}
