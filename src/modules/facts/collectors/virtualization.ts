import type { Collector } from '../collector.js';
import type { Survey } from '../survey.js';
import { DMI } from './hardware.js';

/** A guest's type, by what a file says. The first that fits names the type. */
const MACHINE_SIGNS: readonly (readonly [file: string, sign: RegExp, type: string])[] = [
  [`${DMI}/sys_vendor`, /^oVirt$/, 'oVirt'],
  [`${DMI}/product_name`, /^(KVM|KVM Server|Bochs|AHV)$/, 'kvm'],
  [`${DMI}/product_name`, /^RHEV Hypervisor$/, 'RHEV'],
  [`${DMI}/product_name`, /^VMware/, 'VMware'],
  [`${DMI}/product_name`, /^OpenStack (Compute|Nova)$/, 'openstack'],
  [`${DMI}/bios_vendor`, /^Xen$/, 'xen'],
  [`${DMI}/bios_vendor`, /^innotek GmbH$/, 'virtualbox'],
  [`${DMI}/bios_vendor`, /^(Amazon EC2|DigitalOcean|Hetzner)$/, 'kvm'],
  [`${DMI}/sys_vendor`, /^(QEMU|Amazon EC2|DigitalOcean|Google|Scaleway|Nutanix)$/, 'kvm'],
  [`${DMI}/sys_vendor`, /^KubeVirt$/, 'KubeVirt'],
  [`${DMI}/sys_vendor`, /^Microsoft Corporation$/, 'VirtualPC'],
  [`${DMI}/sys_vendor`, /^Parallels/, 'parallels'],
  [`${DMI}/sys_vendor`, /^OpenStack Foundation$/, 'openstack'],
  ['/proc/cpuinfo', /^model name.*QEMU Virtual CPU/m, 'kvm'],
];
const CONTAINER_SIGNS: typeof MACHINE_SIGNS = [
  ['/proc/1/cgroup', /\/docker(\/|-[\da-f]+\.scope)/, 'docker'],
  ['/proc/1/cgroup', /\/lxc\/|\/machine\.slice\/machine-lxc/, 'lxc'],
  ['/proc/1/cgroup', /\/system\.slice\/containerd\.service/, 'containerd'],
  ['/proc/1/environ', /(^|[\0\n])container=lxc/, 'lxc'],
  ['/proc/1/environ', /(^|[\0\n])container=podman/, 'podman'],
  ['/proc/1/environ', /(^|[\0\n])container=(?!lxc|podman)./, 'container'],
];

export const virtualization: Collector = {
  names: [
    'virtual',
    'virtualization_type',
    'virtualization_role',
    'virtualization_tech_guest',
    'virtualization_tech_host',
  ],
  linuxOnly: true,
  files: [
    ...[...CONTAINER_SIGNS, ...MACHINE_SIGNS].map(([file]) => file),
    '/run/systemd/container',
    '/proc/modules',
    '/proc/xen/capabilities',
  ],
  paths: ['/.dockerenv', '/proc/xen', '/dev/kvm'],
  collect(survey) {
    const containers = [
      ...matching(survey, CONTAINER_SIGNS),
      survey.file('/run/systemd/container'),
      survey.exists('/.dockerenv') ? 'docker' : undefined,
    ].filter((type) => type !== undefined);
    const isXenHost = survey.file('/proc/xen/capabilities')?.includes('control_d') ?? false;
    const xenGuest = survey.exists('/proc/xen') && !isXenHost ? ['xen'] : [];
    const guest = [...containers, ...xenGuest, ...matching(survey, MACHINE_SIGNS)];
    const modules = survey.file('/proc/modules') ?? '';
    const hosting = {
      xen: isXenHost,
      kvm: /^kvm /m.test(modules) || survey.exists('/dev/kvm'),
      virtualbox: /^vboxdrv /m.test(modules),
    };
    const host = Object.entries(hosting).flatMap(([type, isHosting]) => (isHosting ? [type] : []));
    return {
      virtualization_type: guest[0] ?? host[0] ?? 'NA',
      virtualization_role: guest.length > 0 ? 'guest' : host.length > 0 ? 'host' : 'NA',
      virtualization_tech_guest: [...new Set(containers.length > 0 ? [...guest, 'container'] : guest)],
      virtualization_tech_host: host,
    };
  },
};

function matching(survey: Survey, signs: typeof MACHINE_SIGNS): string[] {
  return signs.filter(([file, sign]) => sign.test(survey.file(file) ?? '')).map(([, , type]) => type);
}
