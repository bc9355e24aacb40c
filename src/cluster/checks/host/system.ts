import { awaitsAdoption } from '../../hosts/survey.js';
import { unsupported, NO_SYSTEMD, userlandFindings } from '../../hosts/userland.js';
import { architectureOf } from '../../supply/supplies.js';
import { eachHost } from '../live.js';

export const systemCheck = eachHost('system', (host, { purpose }) => {
  const { hasSystemd, machine, resources } = host.survey;
  if (purpose === 'diagnosis' && awaitsAdoption(host)) return [];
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
