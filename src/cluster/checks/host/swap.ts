import { finding } from '../../../core/findings.js';
import { eachHost } from '../live.js';

export const swapCheck = eachHost('swap', (host, { withKubernetes, purpose }) => {
  const { name, settings, survey } = host;
  const { swapAtBoot, kubelet } = survey.resources;
  if (!withKubernetes || !host.isNode || !(survey.hasActiveSwap || swapAtBoot.length > 0)) return [];
  const about = { code: 'swap-enabled' as const, hosts: [name], evidence: swapAtBoot };
  const state = survey.hasActiveSwap ? `swap is on at ${name}` : `swap comes on at the next boot of ${name}`;
  const message = `${state}, and the kubelet refuses to start with it`;
  const isTurnedOff = settings.kubelet_fail_swap_on;
  if (!isTurnedOff && settings.kubelet_config_extra_args.failSwapOn === true) {
    const fix = 'Take failSwapOn out of kubelet_config_extra_args: kubelet_fail_swap_on decides that.';
    return [finding({ ...about, message, fix, source: host.source('kubelet_config_extra_args') })];
  }
  if (purpose === 'preflight' || (survey.installed.kubelet ? kubelet.acceptsSwap : !isTurnedOff)) return [];
  const fix = isTurnedOff
    ? 'Run apply, which turns swap off for good. To keep swap, set kubelet_fail_swap_on: false first.'
    : 'Run apply, which tells the kubelet to accept swap.';
  return [finding({ ...about, severity: survey.installed.kubelet ? 'error' : 'warning', message, fix })];
});
