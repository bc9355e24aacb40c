import { finding, type Finding } from '../../../core/findings.js';
import { isForeign } from '../../hosts/survey.js';
import { TOOLS, type Userland } from '../../hosts/userland.js';
import type { HostSpec } from '../../spec/spec.js';
import { architectureOf } from '../../supplies.js';
import { eachHost } from '../live.js';

function unsupported(host: HostSpec, message: string, fix: string): Finding {
  return finding({ code: 'host-unsupported', hosts: [host.name], message, fix, source: host.source() });
}

const NO_SYSTEMD = 'was not booted with systemd';

/** A host that cannot even be locked and surveyed. What a survey made of it would name false causes. */
export function userlandFindings(host: HostSpec, userland: Userland): Finding[] {
  const { kernel, distribution, hasSystemd, missing, applets } = userland;
  if (kernel !== undefined && kernel !== 'Linux')
    return [unsupported(host, `${host.name} runs ${kernel}, not Linux`, 'Use a Linux host.')];
  const unfit = [...missing, ...Object.values(applets).flat()];
  if (unfit.length === 0) return [];
  const faults = [
    ...(missing.length > 0 ? [`lacks ${missing.join(', ')}`] : []),
    ...Object.entries(applets).flatMap(([box, names]) =>
      names.length > 0 ? `has only ${box}'s ${names.join(', ')}` : [],
    ),
    ...(hasSystemd ? [] : [NO_SYSTEMD]),
  ];
  const packages = Object.keys(TOOLS).filter((name) => TOOLS[name]!.some((tool) => unfit.includes(tool)));
  const fix = hasSystemd ? `Install ${packages.join(', ')}.` : `Use a host with systemd, ${packages.join(', ')}.`;
  return [unsupported(host, `${host.name}${distribution ? ` (${distribution})` : ''} ${faults.join('; it ')}`, fix)];
}

export const systemCheck = eachHost('system', (host, { purpose }) => {
  const { hasSystemd, machine, resources } = host.survey;
  if (purpose === 'diagnosis' && isForeign(host)) return [];
  // A run that changes hosts has asked this when it logged in.
  const unfit = purpose === 'diagnosis' ? userlandFindings(host, resources.system.userland) : [];
  if (unfit.length > 0) return unfit;
  const faults = [
    ...(hasSystemd ? [] : [NO_SYSTEMD]),
    ...(architectureOf(machine) ? [] : [`has a processor of the kind ${machine}`]),
  ];
  const fix = 'Use a host with systemd and a 64-bit system for amd64 or arm64.';
  return faults.length > 0 ? [unsupported(host, `${host.name} ${faults.join('; it ')}`, fix)] : [];
});
