import { nonEmptyLines } from '../../../transport/probe.js';

const PLUGIN_FILES: Readonly<Record<string, string>> = {
  '10-calico.conflist': 'calico',
  '10-flannel.conflist': 'flannel',
  '05-cilium.conflist': 'cilium',
  '10-bridge.conflist': 'bridge',
};

/** The pod networks that a listing of `/etc/cni/net.d` shows. */
export function networkPluginsIn(listing: string): string[] {
  return nonEmptyLines(listing).flatMap((file) => PLUGIN_FILES[file] ?? []);
}
