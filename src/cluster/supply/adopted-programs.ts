import type { SurveyedHost } from '../hosts/cluster.js';
import { imposes } from '../spec/spec.js';
import { RELEASES } from '../spec/versions/releases.js';
import type { ProgramArtifact } from './supplies.js';

/** Whether the host has the other tool's copy of a program, in a version that will do. Its sum does not matter. */
export function keepsProgram(host: SurveyedHost, name: ProgramArtifact, wanted: string): boolean {
  const { programs } = host.kept;
  if (!programs.has(name === 'cni' ? 'loopback' : name)) return false;
  const found =
    name === 'kubeadm' || name === 'kubectl'
      ? programs.get(name)
      : host.survey.versions[RELEASES[name].variables.version];
  return found ? found === wanted : !imposes(host, `${name}_version`);
}
