import { apiBalancer, podRanges, serviceRanges } from './endpoints.js';
import type { PlannedCluster, PlannedHost } from './plan.js';

/** The proxy variables of a host's programs, in both spellings. Empty where it has no proxy. */
export function proxyEnvironment(cluster: PlannedCluster, { settings }: PlannedHost): Record<string, string> {
  const { http_proxy: http, https_proxy: https } = settings;
  if (!http && !https) return {};
  const direct = [
    ...['localhost', '127.0.0.1', '::1', '.svc', `.${cluster.settings.dns_domain}`],
    ...[...serviceRanges(cluster), ...podRanges(cluster)].map(String),
    ...cluster.controlPlanes.flatMap(({ addresses }) => [addresses.bind.value, addresses.access.value]),
    apiBalancer(cluster)?.address,
    settings.additional_no_proxy,
  ];
  const bypass = settings.no_proxy ?? [...new Set(direct.filter(Boolean))].join(',');
  const entries = Object.entries({ http_proxy: http, https_proxy: https, no_proxy: bypass });
  return Object.fromEntries(
    entries.flatMap(([name, value]) =>
      value
        ? [
            [name, value],
            [name.toUpperCase(), value],
          ]
        : [],
    ),
  );
}
