import { nonEmptyLines } from '../../transport/probe.js';
import { toDict } from '../../values/plain.js';
import type { DropIn } from '../hosts/drop-ins.js';
import { parseAssignments } from '../hosts/read.js';
import { KUBESPRAY_FILES, type Adoption } from '../spec/adoption.js';
import type { Kept } from '../spec/kept.js';
import { runningValues } from './running-values.js';

export function keptOn({ isOriginal, own, model }: Adoption, dropIns: readonly DropIn[]): Kept {
  const versions = parseAssignments(own.versions);
  const programs = isOriginal ? nonEmptyLines(own.programs) : [];
  // What a host had when it was adopted is part of the cluster, and tsprov edits the proxy's file itself.
  const isKept = ({ path, followsTakeover }: DropIn): boolean =>
    path === KUBESPRAY_FILES.containerdProxy || (isOriginal && !followsTakeover);
  return {
    values: toDict(runningValues(own, model)),
    programs: new Map(programs.map((file) => [file, versions.get(file)])),
    dropIns: dropIns.filter(isKept).map(({ path }) => path),
    // kube-proxy dials the name that an older kubespray gave the API's balancer.
    hostsLines: own.balancerNames ? [] : nonEmptyLines(model.balancerNames),
    // Kubespray gives its files to accounts of its own.
    keyAccess: 'owner-and-group',
  };
}
