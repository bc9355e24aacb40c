import type { CodeTable } from './table.js';
import { etcdCodes } from './etcd.js';
import { inputCodes, loginCodes, runCodes } from './general.js';
import { hostCodes } from './host.js';
import { kubernetesCodes } from './kubernetes.js';
import { networkCodes } from './network.js';
import { pkiCodes } from './pki.js';

export const CODES_BY_AREA = {
  'Inventory, variables and playbooks': inputCodes,
  'Logging in': loginCodes,
  Hosts: hostCodes,
  Network: networkCodes,
  Certificates: pkiCodes,
  etcd: etcdCodes,
  'Kubernetes and services': kubernetesCodes,
  'The run itself': runCodes,
} satisfies Readonly<Record<string, CodeTable>>;

type Areas = typeof CODES_BY_AREA;

/** What a finding can be. */
export type Code = { [Area in keyof Areas]: keyof Areas[Area] }[keyof Areas];
