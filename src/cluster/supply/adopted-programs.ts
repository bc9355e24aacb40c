import { nonEmptyLines } from '../../transport/probe.js';
import type { SurveyedHost } from '../hosts/cluster.js';
import { parseAssignments } from '../hosts/read.js';
import { RELEASES } from '../spec/versions/releases.js';
import type { ProgramArtifact } from './supplies.js';

/** Whether the host has the other tool's copy of a program, in a version that will do. Its sum does not matter. */
export function keepsProgram({ adoption, survey }: SurveyedHost, name: ProgramArtifact, wanted: string): boolean {
  const file = name === 'cni' ? 'loopback' : name;
  if (!adoption?.isOriginal || !nonEmptyLines(adoption.own.foreignPrograms).includes(file)) return false;
  const found =
    name === 'kubeadm' || name === 'kubectl'
      ? parseAssignments(adoption.own.versions).get(name)
      : survey.versions[RELEASES[name].variables.version];
  return found ? found === wanted : !adoption.stated.has(`${name}_version`);
}
