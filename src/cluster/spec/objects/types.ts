// The parts of Kubernetes' objects that tsprov reads.
import type { Json } from '../../../values/plain.js';
import type { Taint } from '../kinds.js';

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  resourceVersion?: string;
  deletionTimestamp?: string;
  managedFields?: {
    manager: string;
    operation: string;
    fieldsV1?: Record<string, Record<string, object> | undefined>;
  }[];
  ownerReferences?: { kind: string; name: string; controller?: boolean }[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
}

export type Kind = Pick<KubeObject, 'apiVersion' | 'kind'>;

export interface Condition {
  type: string;
  status: string;
  message?: string;
  lastTransitionTime?: string;
}

export interface NodeObject {
  metadata: Metadata;
  spec: { podCIDRs?: string[]; taints?: Taint[]; unschedulable?: boolean };
  status: {
    conditions?: Condition[];
    addresses?: { type: string; address: string }[];
    nodeInfo: { kubeletVersion: string };
  };
}

export interface ContainerStatus {
  name: string;
  restartCount: number;
  state: { waiting?: { reason?: string; message?: string }; terminated?: { exitCode: number } };
}

export interface PodObject {
  metadata: Metadata;
  spec: { nodeName?: string };
  status: {
    phase: string;
    podIP?: string;
    conditions?: Condition[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
}

export interface Container {
  name: string;
  image: string;
  imagePullPolicy?: string;
  command?: string[];
  args?: string[];
  env?: { name: string; value?: string; valueFrom?: Json }[];
  resources?: object;
  ports?: { name?: string; containerPort: number }[];
}

export interface PodSpec {
  containers: Container[];
  initContainers?: Container[];
  hostAliases?: { ip: string; hostnames: string[] }[];
  nodeSelector?: object;
  tolerations?: object[];
  affinity?: object;
  hostNetwork?: boolean;
  dnsPolicy?: string;
  dnsConfig?: object;
}

export interface Workload extends KubeObject {
  spec: { replicas?: number; template: { metadata?: Partial<Metadata>; spec: PodSpec } };
}

export function controllerOf({ metadata }: PodObject): { kind: string; name: string } | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}

export function podPath({ metadata }: PodObject): string {
  return `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
}

export function readyCondition({ status }: { status: { conditions?: Condition[] } }): Condition | undefined {
  return status.conditions?.find(({ type }) => type === 'Ready');
}

export function isReady(object: { status: { conditions?: Condition[] } }): boolean {
  return readyCondition(object)?.status === 'True';
}
