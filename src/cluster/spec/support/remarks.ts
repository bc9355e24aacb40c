// Honoured variables that give something else here than under kubespray.
import type { ClusterSettings } from '../variables.js';

interface Remark {
  readonly note: string;
  applies(settings: ClusterSettings): boolean;
}

const auditPolicy = (variable: 'kubernetes_audit' | 'kubernetes_audit_webhook'): [string, Remark] => [
  variable,
  {
    note: "The default policy logs who did what, where kubespray's also logs most bodies. For those, set audit_policy_custom_rules.",
    applies: (settings) => settings[variable] && settings.audit_policy_custom_rules === undefined,
  },
];

export const REMARKS: ReadonlyMap<string, Remark> = new Map([
  auditPolicy('kubernetes_audit'),
  auditPolicy('kubernetes_audit_webhook'),
]);

export function remarkOn(name: string, settings: ClusterSettings): string | null {
  const remark = REMARKS.get(name);
  return remark?.applies(settings) ? remark.note : null;
}
