import type { CodeTable } from './code-table.js';
import { etcdCodes } from './etcd/codes.js';
import { inputCodes, loginCodes, runCodes } from './general-codes.js';
import { hostCodes } from './host/codes.js';
import { kubernetesCodes } from './kubernetes/codes.js';
import { networkCodes } from './network/codes.js';
import { pkiCodes } from './pki/codes.js';

export const CODES_BY_SUBJECT: Readonly<Record<string, CodeTable>> = {
  'Inventory, variables and playbooks': inputCodes,
  'Logging in': loginCodes,
  Hosts: hostCodes,
  Network: networkCodes,
  Certificates: pkiCodes,
  etcd: etcdCodes,
  'Kubernetes and services': kubernetesCodes,
  'The run itself': runCodes,
};
