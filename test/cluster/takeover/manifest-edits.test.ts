import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { manifestEdits } from '../../../src/cluster/components/control-plane/manifest-edits.js';

const sidecar = { name: 'kms', image: 'kms:1', volumeMounts: [{ name: 'socket', mountPath: '/s' }] };
const manifest = stringify({
  metadata: {
    name: 'kube-apiserver',
    labels: { team: 'a' },
    annotations: {
      'kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint': '10.0.0.1:6443',
      scrape: 'daily',
    },
  },
  spec: {
    hostAliases: [{ ip: '10.0.0.9', hostnames: ['oidc'] }],
    containers: [
      {
        name: 'kube-apiserver',
        image: 'old',
        command: ['kube-apiserver', '--v=2'],
        env: [
          { name: 'TSPROV_INPUTS', value: 'old' },
          { name: 'GOMEMLIMIT', value: '4GiB' },
        ],
        resources: { limits: { memory: '5Gi' } },
        livenessProbe: { httpGet: { host: '10.0.0.1' }, failureThreshold: 30 },
        volumeMounts: [
          { name: 'k8s-certs', mountPath: '/ssl' },
          { name: 'socket', mountPath: '/s' },
        ],
      },
      sidecar,
    ],
    volumes: [
      { name: 'k8s-certs', hostPath: { path: '/ssl' } },
      { name: 'socket', emptyDir: {} },
    ],
  },
});

describe('the edits of a manifest that has to be written anew', () => {
  const metadata = { labels: { team: 'a' }, annotations: { scrape: 'daily' } };
  const main = {
    name: 'kube-apiserver',
    resources: { limits: { memory: '5Gi' } },
    livenessProbe: { failureThreshold: 30 },
  };

  it('are all but what the inventory and the address plan decide', () => {
    const lists = { env: [{ name: 'GOMEMLIMIT', value: '4GiB' }], volumeMounts: [{ name: 'socket', mountPath: '/s' }] };
    assert.deepEqual(manifestEdits(manifest, true), {
      metadata,
      spec: {
        hostAliases: [{ ip: '10.0.0.9', hostnames: ['oidc'] }],
        containers: [{ ...main, ...lists }, sidecar],
        volumes: [{ name: 'socket', emptyDir: {} }],
      },
    });
  });

  it('leave the lists to patches that append to them', () => {
    assert.deepEqual(manifestEdits(manifest, false), { metadata, spec: { containers: [main] } });
  });

  it('are none for a damaged manifest', () => assert.deepEqual(manifestEdits('spec: [', true), {}));
});
