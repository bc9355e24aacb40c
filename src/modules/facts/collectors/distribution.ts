import { sh } from '../../../transport/command.js';
import type { PlainRecord } from '../../../values/plain.js';
import type { Collector } from '../collector.js';
import { assignmentsIn, type Survey } from '../survey.js';

/** Ansible's name and family for each ID of os-release. */
const DISTRIBUTIONS: Readonly<Record<string, readonly [name: string, family: string]>> = {
  almalinux: ['AlmaLinux', 'RedHat'],
  alinux: ['Alibaba', 'RedHat'],
  alpine: ['Alpine', 'Alpine'],
  amzn: ['Amazon', 'RedHat'],
  arch: ['Archlinux', 'Archlinux'],
  centos: ['CentOS', 'RedHat'],
  cloudlinux: ['CloudLinux', 'RedHat'],
  debian: ['Debian', 'Debian'],
  devuan: ['Devuan', 'Debian'],
  fedora: ['Fedora', 'RedHat'],
  flatcar: ['Flatcar', 'Flatcar'],
  gentoo: ['Gentoo', 'Gentoo'],
  kali: ['Kali', 'Debian'],
  kylin: ['Kylin Linux Advanced Server', 'RedHat'],
  linuxmint: ['Linux Mint', 'Debian'],
  ol: ['OracleLinux', 'RedHat'],
  openeuler: ['openEuler', 'RedHat'],
  'opensuse-leap': ['openSUSE Leap', 'Suse'],
  'opensuse-microos': ['openSUSE MicroOS', 'Suse'],
  'opensuse-tumbleweed': ['openSUSE Tumbleweed', 'Suse'],
  pop: ['Pop!_OS', 'Debian'],
  raspbian: ['Debian', 'Debian'],
  rhel: ['RedHat', 'RedHat'],
  rocky: ['Rocky', 'RedHat'],
  sles: ['SLES', 'Suse'],
  ubuntu: ['Ubuntu', 'Debian'],
};

export const distribution: Collector = {
  names: ['distribution', 'distribution_version', 'distribution_release', 'distribution_major_version', 'os_family'],
  minimal: true,
  files: [
    '/etc/os-release',
    '/usr/lib/os-release',
    '/etc/debian_version',
    '/etc/redhat-release',
    '/etc/alpine-release',
  ],
  commands: { system: sh`[ -e /etc/os-release ] || { uname -r; sw_vers -productVersion; }` },
  collect(survey) {
    const release = assignmentsIn(survey.file('/etc/os-release') ?? survey.file('/usr/lib/os-release'));
    const id = release.get('ID')?.toLowerCase();
    if (id === undefined) return withoutOsRelease(survey);
    const otherName = release.get('NAME') ?? id;
    const [name, family] = Object.hasOwn(DISTRIBUTIONS, id) ? DISTRIBUTIONS[id]! : [otherName, otherName];
    const version = fullVersion(id, release, survey) ?? 'NA';
    const [major, minor] = version.split('.');
    return {
      distribution: name,
      distribution_release: codename(id, family, release, minor),
      distribution_version: version,
      distribution_major_version: major,
      distribution_minor_version: name === 'Debian' ? minor : name === 'Amazon' ? (minor ?? 'NA') : undefined,
      ...releaseFile(name, family, survey),
      os_family: family,
    };
  },
};

/** Some distributions keep the point release out of os-release. */
function fullVersion(id: string, release: ReadonlyMap<string, string>, survey: Survey): string | undefined {
  const file = { debian: '/etc/debian_version', centos: '/etc/redhat-release', alpine: '/etc/alpine-release' }[id];
  const pattern = id === 'centos' ? /\d+\.\d+/ : /^\d+\.\S+/;
  return (file && pattern.exec(survey.file(file) ?? '')?.[0]) ?? release.get('VERSION_ID');
}

function codename(id: string, family: string, release: ReadonlyMap<string, string>, minor?: string): string {
  if (family === 'Suse') return minor ?? 'NA';
  if (release.get('NAME') === 'CentOS Stream') return 'Stream';
  if (id === 'amzn') return 'NA';
  return release.get('VERSION_CODENAME') ?? /\((\D+)\)/.exec(release.get('VERSION') ?? '')?.[1] ?? 'NA';
}

function releaseFile(name: string, family: string, survey: Survey): PlainRecord {
  const ownFile = { RedHat: '/etc/redhat-release', Alpine: '/etc/alpine-release' }[family];
  const path = ownFile && survey.exists(ownFile) ? ownFile : '/etc/os-release';
  const variety = name === 'Amazon' || name === 'OracleLinux' ? name : family.replace('Suse', 'SUSE');
  return { distribution_file_path: path, distribution_file_variety: variety, distribution_file_parsed: true };
}

function withoutOsRelease(survey: Survey): PlainRecord {
  const [kernel, macVersion] = survey.output('system').split('\n');
  const isLinux = survey.system === 'Linux';
  const family = isLinux ? 'OtherLinux' : survey.system;
  const version = macVersion || 'NA';
  return {
    distribution: family === 'Darwin' ? 'MacOSX' : family,
    distribution_release: isLinux ? 'NA' : kernel,
    distribution_version: version,
    distribution_major_version: version.split('.')[0],
    os_family: family,
  };
}

export const lsb: Collector = {
  names: ['lsb'],
  minimal: true,
  files: ['/etc/lsb-release'],
  commands: { lsb: sh`command -v lsb_release >/dev/null && lsb_release -a` },
  collect(survey) {
    const file = assignmentsIn(survey.file('/etc/lsb-release'));
    const field = (label: string, key: string): string | undefined =>
      new RegExp(`^${label}:\\s*(.*)`, 'm').exec(survey.output('lsb'))?.[1] ?? file.get(`DISTRIB_${key}`);
    const release = field('Release', 'RELEASE');
    return {
      lsb: {
        id: field('Distributor ID', 'ID'),
        description: field('Description', 'DESCRIPTION'),
        release,
        codename: field('Codename', 'CODENAME'),
        major_release: release?.split('.')[0],
      },
    };
  },
};

const PACKAGE_MANAGERS: Readonly<Record<string, string>> = {
  '/usr/bin/zypper': 'zypper',
  '/usr/bin/pacman': 'pacman',
  '/sbin/apk': 'apk',
  '/usr/bin/emerge': 'portage',
  '/usr/bin/dnf': 'dnf',
  '/usr/bin/microdnf': 'dnf',
  '/usr/bin/yum': 'yum',
  '/usr/bin/apt-get': 'apt',
  '/opt/homebrew/bin/brew': 'homebrew',
  '/usr/local/bin/brew': 'homebrew',
};

export const packageManager: Collector = {
  names: ['pkg_mgr'],
  minimal: true,
  needs: ['distribution'],
  paths: [...Object.keys(PACKAGE_MANAGERS), '/run/ostree-booted'],
  links: ['/usr/bin/dnf', '/usr/bin/microdnf'],
  collect(survey, { os_family: family }) {
    if (family === 'Debian') return { pkg_mgr: 'apt' };
    if (family === 'RedHat' && survey.exists('/run/ostree-booted')) return { pkg_mgr: 'atomic_container' };
    const [path, name = 'unknown'] = Object.entries(PACKAGE_MANAGERS).find(([program]) => survey.exists(program)) ?? [];
    return { pkg_mgr: path && survey.linkName(path) === 'dnf5' ? 'dnf5' : name };
  },
};
