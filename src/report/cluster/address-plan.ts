import type { Address } from '../../cluster/spec/addresses/plan.js';
import type { HostPlan } from '../../operations/validate.js';
import { oneLine, table, type Paint } from '../style.js';

function row(label: string, { value, origin, source }: Address<string | null>): string[] {
  if (value === null) return [`  ${label}`, '?', 'discovered on the host'];
  return [`  ${label}`, oneLine(value), origin, source ?? ''];
}

export function formatAddressPlan(hosts: readonly HostPlan[], paint: Paint): string[] {
  return hosts.flatMap(({ name, roles, addresses }) => [
    `${paint('bold', name)}: ${roles.join(', ')}`,
    ...table([
      row('ssh', addresses.ssh),
      ...addresses.binds.map((bind) => row('bind', bind)),
      row('access', addresses.access),
      ...(roles.includes('etcd') ? [row('advertise etcd', addresses.etcd)] : []),
      ...(roles.includes('control-plane') ? [row('advertise API', addresses.apiServer)] : []),
    ]),
  ]);
}
