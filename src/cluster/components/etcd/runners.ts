import type { EtcdPlace } from '../../spec/layout.js';
import { podRunner } from './pod-runner.js';
import type { Runner } from './runner.js';
import { unitRunner } from './unit-runner.js';

export function runnerOf({ kubeadmCertDir }: EtcdPlace): Runner {
  return kubeadmCertDir ? podRunner : unitRunner;
}
