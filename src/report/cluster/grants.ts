import type { AccessGrant } from '../../core/public-results.js';
import { oneLine, table, utcTime, type Paint } from '../style.js';

export function formatGrants(grants: readonly AccessGrant[], paint: Paint): string[] {
  if (grants.length === 0) return [];
  const rows = grants.map(({ name, role, namespace, expires, user }) =>
    [name, role, namespace ?? '(all)', utcTime(expires), user].map(oneLine),
  );
  const [heading, ...lines] = table([['FOR', 'ROLE', 'NAMESPACE', 'ENDS', 'USER'], ...rows]);
  return [paint('bold', heading!), ...lines];
}
