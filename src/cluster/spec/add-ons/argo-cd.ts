import { randomBytes } from 'node:crypto';
import { bcrypt } from '../../../template/filters/ansible/crypt/bcrypt.js';
import { optional, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { findObject, inRegistry } from '../objects/edit.js';
import type { ConfigMap, KubeObject, Workload } from '../objects/types.js';
import { secret } from '../records.js';
import { defineAddOn } from './add-on.js';

const NAMESPACE = 'argocd';
/** That of Argo CD's own hashes. */
const COST = 10;

const isClusterWide = (object: KubeObject): boolean => /^(ClusterRole|CustomResourceDefinition)/.test(object.kind);

/** A new salt would change the Secret in every run, so the installed hash stays while it is that of the password. */
function hashOf(password: string, installed: string): string {
  const withSalt = (salt: string): string => `$2a$${COST}$${bcrypt(Buffer.from(password), salt, COST)}`;
  const salt = /^\$2a\$\d\d\$([./A-Za-z\d]{22})/.exec(installed)?.[1];
  if (salt !== undefined && withSalt(salt) === installed) return installed;
  return withSalt(randomBytes(16).toString('base64').slice(0, 22).replaceAll('+', '.'));
}

export const argoCd = defineAddOn({
  label: 'Argo CD',
  releases: [
    {
      version: '3.5.1',
      defaultFrom: '1.33',
      sums: { 'install.yaml': '795a3a972224da6a7f9d32c3e946445f062b60fb46028476715affeb688236e3' },
    },
    {
      version: '3.4.7',
      defaultFrom: '1.32',
      sums: { 'install.yaml': '11016889371e4b1e3754b7ba2494b36ab1111338bd2362d499abe3ff2f63c906' },
    },
    {
      version: '3.2.12',
      defaultFrom: '1.31',
      ends: '2026-08-04',
      sums: { 'install.yaml': '1097a8e8cdc1ed00831ec35338584ecaa2f79d29868fc0c2c5be61cce96253b8' },
    },
    {
      version: '2.14.21',
      defaultFrom: '1.28',
      ends: '2025-11-04',
      sums: { 'install.yaml': 'ee39d40847bbb36154ebcdf2f5c93e0a9001ab60131afb60dbe42981a069699e' },
    },
    {
      version: '2.13.9',
      ends: '2025-08-13',
      sums: { 'install.yaml': '250543f9d35241371ed6cbe61e3a32f694f73d398cf26e46a4a4d0cde6b58314' },
    },
  ],
  manifest: { repository: 'argoproj/argo-cd', path: 'manifests/install.yaml' },
  namespace: NAMESPACE,
  deployment: 'argocd-server',
  definition: 'applications.argoproj.io',
  names: /(^|\/)argocd-/,
  variables: {
    argocd_namespace: setting(kind.dnsName, NAMESPACE, 'Its namespace'),
    argocd_admin_password: optional(
      secret(kind.matching(/^\P{Cc}{1,72}$/u, 'one line of at most 72 characters')),
      'Password of its user `admin`; Argo CD makes one when unset',
    ),
  },
  configure(settings, objects) {
    const { argocd_namespace: namespace } = settings;
    // The publisher leaves the namespace to kubectl, except in the cluster's role bindings.
    for (const object of objects) {
      if (!isClusterWide(object)) object.metadata.namespace = namespace;
      for (const subject of (object.subjects ?? []) as { namespace?: string }[]) subject.namespace &&= namespace;
    }
    for (const workload of objects.filter((object) => ['Deployment', 'StatefulSet'].includes(object.kind))) {
      const { containers, initContainers = [] } = (workload as Workload).spec.template.spec;
      for (const each of [...initContainers, ...containers]) each.image = inRegistry(each.image, settings);
    }
    return [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }, ...objects];
  },
  async addSecrets({ argocd_namespace: namespace, argocd_admin_password: password }, objects, get) {
    if (password === undefined) return;
    const installed = (await get(`/api/v1/namespaces/${namespace}/secrets/argocd-secret`)) as ConfigMap | undefined;
    const hash = hashOf(password, atob(installed?.data?.['admin.password'] ?? ''));
    findObject<ConfigMap>(objects, 'Secret', 'argocd-secret').data = { 'admin.password': btoa(hash) };
  },
});
