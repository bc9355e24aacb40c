// A task for each module. It runs twice on a host that `prepare` has reset: once to change it, and once to find it so.
import { generateKeyPairSync } from 'node:crypto';

/** On the host. It is emptied before each run, and `prepare` starts in it. */
export const WORK = '/srv/width';
/** On the host's loopback. It serves `WORK`. */
export const WEB_PORT = 8080;
const WEB = `http://127.0.0.1:${WEB_PORT}`;

export const PACKAGES = [
  ...['acl', 'cron', 'debconf-utils', 'e2fsprogs', 'git', 'gnupg', 'libcap2-bin', 'locales', 'openssl', 'rsync'],
  ...[
    'python3-cryptography',
    'python3-debian',
    'python3-pexpect',
    'python3-pip',
    'subversion',
    'tzdata',
    'ufw',
    'unzip',
  ],
];

export interface ModuleInput {
  readonly args: object;
  /** A shell script for the host. */
  readonly prepare?: string;
  /** Files beside the playbook. */
  readonly files?: Readonly<Record<string, string>>;
  readonly keywords?: object;
}

/** `scale` is 1 or 10. A module whose input has no size is an object, and its task is looped that often instead. */
export type ModuleCase = ModuleInput | ((scale: number) => ModuleInput);

export const numbered = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index + 1));

const lines = (count: number, line: (index: number) => string): string => `${numbered(count, line).join('\n')}\n`;
const seq = (count: number, line: string): string => `seq ${count} | sed 's|.*|${line}|'`;
const settings = (path: string, count: number): string => `${seq(count, 'key& = value &')} > ${path}`;
const tree = (path: string, count: number): string =>
  `mkdir -p ${path}; seq ${100 * count} | split -l 100 -a 4 - ${path}/part-`;
const folder = (path: string, count: number): Record<string, string> =>
  Object.fromEntries(
    numbered(count, (index) => [`${path}/d${index % 5}/f${index}`, lines(50, (n) => `${index} ${n}`)]),
  );
const noise = (path: string, mebibytes: number): string => `head -c ${mebibytes}M /dev/urandom > ${path}`;
const keyed = <T>(count: number, value: (index: number) => T): Record<string, T> =>
  Object.fromEntries(numbered(count, (index) => [`key${index}`, value(index)]));

function sshKey(): string {
  const { x } = generateKeyPairSync('ed25519').publicKey.export({ format: 'jwk' });
  const head = Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20');
  return `ssh-ed25519 ${Buffer.concat([head, Buffer.from(x!, 'base64url')]).toString('base64')}`;
}

/** Empty packages, in a flat repository of their own, of which none is installed. */
const debs = (prefix: string, count: number): string => `mkdir ${prefix}; cd ${prefix}
  for name in $(${seq(count, `${prefix}&`)}); do
    mkdir -p $name/DEBIAN
    printf 'Package: %s\\nVersion: 1\\nArchitecture: all\\nMaintainer: none\\nDescription: empty\\n' $name > $name/DEBIAN/control
    dpkg-deb -Znone -b $name
    { cat $name/DEBIAN/control; echo "Filename: ./$name.deb"; stat -c 'Size: %s' $name.deb
      echo "SHA256: $(sha256sum < $name.deb | cut -c-64)"; echo; } >> Packages
  done
  dpkg --purge $(${seq(10, `${prefix}&`)})
  echo 'deb [trusted=yes] file:${WORK}/${prefix} ./' > /etc/apt/sources.list.d/${prefix}.list
  apt-get update || true`;

const wheels = (count: number): string => `mkdir wheels; cd wheels
  for name in $(${seq(count, 'width&')}); do
    info=$name-1.dist-info; mkdir $info; : > $info/RECORD
    printf 'Metadata-Version: 2.1\\nName: %s\\nVersion: 1\\n' $name > $info/METADATA
    printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > $info/WHEEL
  done
  python3 -c 'import glob, shutil, os
for info in glob.glob("*-info"): os.rename(shutil.make_archive(info, "zip", ".", info), info[:-10] + "-py3-none-any.whl")'
  rm -rf /usr/local/lib/python3*/dist-packages/width*`;

const unit = (name: string): string => `systemctl disable --now ${name} || true
  printf '[Service]\\nExecStart=/bin/sleep 1d\\n[Install]\\nWantedBy=multi-user.target\\n' > /etc/systemd/system/${name}.service
  systemctl daemon-reload`;

const privateKey = (path: string): string => `openssl ecparam -genkey -noout -name prime256v1 -out ${path}`;
const altNames = (count: number): string[] => numbered(count, (index) => `DNS:n${index}.example.org`);

/** These never reach the host, so a delay means nothing to them. */
export const CONTROLLER_CASES: Record<string, ModuleCase> = {
  add_host: (scale) => ({ args: { name: 'added', groups: 'added_hosts', ...keyed(20 * scale, String) } }),
  assert: (scale) => ({ args: { that: numbered(10 * scale, (index) => `${index} > 0`), quiet: true } }),
  debug: (scale) => ({ args: { msg: keyed(100 * scale, (index) => `{{ inventory_hostname }} ${index}`) } }),
  fail: { args: { msg: 'on purpose' }, keywords: { failed_when: false } },
  group_by: { args: { key: 'by_{{ inventory_hostname }}' } },
  include_vars: (scale) => ({
    args: { file: 'included.yml', name: 'included' },
    files: { 'included.yml': lines(500 * scale, (index) => `key${index}: { port: ${index}, tags: [a, b] }`) },
  }),
  set_fact: (scale) => ({ args: keyed(50 * scale, (index) => `{{ ${index} + 1 }}`) }),
  set_stats: (scale) => ({ args: { data: keyed(20 * scale, Number) } }),
  validate_argument_spec: (scale) => ({
    args: { argument_spec: keyed(20 * scale, () => ({ type: 'int' })), provided_arguments: keyed(20 * scale, Number) },
  }),
};

const FILES: Record<string, ModuleCase> = {
  acl: (scale) => ({
    prepare: tree('acl', 100 * scale),
    args: { path: `${WORK}/acl`, entity: 'ops', etype: 'user', permissions: 'rx', recursive: true, state: 'present' },
  }),
  archive: (scale) => ({
    prepare: tree('pack', 100 * scale),
    args: { path: `${WORK}/pack`, dest: `${WORK}/pack.tgz` },
  }),
  assemble: (scale) => ({ prepare: tree('parts', 20 * scale), args: { src: `${WORK}/parts`, dest: `${WORK}/whole` } }),
  blockinfile: (scale) => ({
    prepare: settings('block', 1000 * scale),
    args: { path: `${WORK}/block`, block: lines(20 * scale, (index) => `line ${index}`) },
  }),
  copy: (scale) => ({ files: folder('copied', 2 * scale), args: { src: 'copied', dest: WORK } }),
  fetch: (scale) => ({ prepare: noise('fetched', scale), args: { src: `${WORK}/fetched`, dest: 'fetched' } }),
  file: (scale) => ({
    prepare: tree('owned', 100 * scale),
    args: { path: `${WORK}/owned`, state: 'directory', recurse: true, owner: 'ops', mode: 'u=rwX,g=rX,o=' },
  }),
  find: (scale) => ({ prepare: tree('found', 100 * scale), args: { paths: `${WORK}/found`, get_checksum: true } }),
  ini_file: (scale) => ({
    prepare: `${seq(200 * scale, '[s&]\\nfirst = &\\nsecond = &')} > file.ini`,
    args: { path: `${WORK}/file.ini`, section: 's150', option: 'second', value: 'new' },
  }),
  lineinfile: (scale) => ({
    prepare: settings('line', 1000 * scale),
    args: { path: `${WORK}/line`, regexp: '^key500 ', line: 'key500 = new' },
  }),
  replace: (scale) => ({
    prepare: settings('replaced', 1000 * scale),
    args: { path: `${WORK}/replaced`, regexp: '^(key\\d+) = value', replace: '\\1 = other' },
  }),
  slurp: (scale) => ({ prepare: noise('slurped', scale), args: { src: `${WORK}/slurped` } }),
  stat: (scale) => ({ prepare: noise('statted', 2 * scale), args: { path: `${WORK}/statted` } }),
  synchronize: (scale) => ({
    files: folder('synced', 50 * scale),
    args: { src: 'synced', dest: WORK, use_ssh_args: true },
  }),
  tempfile: { args: { path: WORK } },
  template: (scale) => ({
    files: {
      'page.j2': `{% for n in range(${500 * scale}) %}\n{{ inventory_hostname | upper }}-{{ n }}\n{% endfor %}`,
    },
    args: { src: 'page.j2', dest: `${WORK}/page` },
  }),
  unarchive: (scale) => ({
    prepare: `${tree('packed', 100 * scale)}; tar czf packed.tgz packed; mkdir unpacked`,
    args: { src: `${WORK}/packed.tgz`, dest: `${WORK}/unpacked`, remote_src: true },
  }),
};

const COMMANDS_AND_FACTS: Record<string, ModuleCase> = {
  async_status: { args: { jid: '{{ job.ansible_job_id }}' } },
  command: (scale) => ({ args: { cmd: `seq ${5000 * scale}` } }),
  expect: (scale) => ({
    args: {
      command: `sh -c 'for n in $(seq ${scale}); do printf "Name? "; read name; done'`,
      responses: { Name: 'a' },
    },
  }),
  get_url: (scale) => ({ prepare: noise('served', 2 * scale), args: { url: `${WEB}/served`, dest: `${WORK}/got` } }),
  getent: { args: { database: 'passwd' } },
  git: (scale) => ({
    prepare: `${tree('origin', 100 * scale)}; cd origin; git init; git add .
      git -c user.name=bench -c user.email=bench@example.org commit -m first`,
    args: { repo: `${WORK}/origin`, dest: `${WORK}/clone` },
  }),
  mount_facts: { args: {} },
  package_facts: { args: {} },
  ping: { args: {} },
  raw: (scale) => ({ args: { _raw_params: `seq ${5000 * scale}` } }),
  script: (scale) => ({
    files: { 'run.sh': `#!/bin/sh\n${lines(200 * scale, (index) => `echo ${index}`)}` },
    args: { cmd: 'run.sh' },
  }),
  service_facts: { args: {} },
  setup: { args: {} },
  gather_facts: { args: { gather_subset: ['min'] } },
  shell: (scale) => ({ args: { cmd: 'sort | uniq -c', stdin: lines(2000 * scale, (index) => `line ${index}`) } }),
  subversion: (scale) => ({
    prepare: `${tree('imported', 20 * scale)}; svnadmin create svn; svn import -m first imported file://${WORK}/svn`,
    args: { repo: `file://${WORK}/svn`, dest: `${WORK}/checkout` },
  }),
  uri: (scale) => ({
    prepare: `echo "[$(${seq(1000 * scale, '{"id": &},')}) {}]" > reply.json`,
    args: { url: `${WEB}/reply.json`, return_content: true },
  }),
  wait_for: (scale) => ({
    prepare: `${settings('log', 5000 * scale)}; echo ready >> log`,
    args: { path: `${WORK}/log`, search_regex: 'ready' },
  }),
  wait_for_connection: { args: {} },
};

const PACKAGING: Record<string, ModuleCase> = {
  apt: (scale) => ({ prepare: debs('apt-', scale), args: { name: numbered(scale, (index) => `apt-${index}`) } }),
  apt_key: {
    prepare: 'rm -f /etc/apt/trusted.gpg.d/debian-archive-*',
    args: { file: '/usr/share/keyrings/debian-archive-bookworm-stable.gpg', keyring: `${WORK}/keyring.gpg` },
  },
  apt_repository: (scale) => ({
    prepare: `${seq(20 * scale, '# deb file:/srv/& ./')} > /etc/apt/sources.list.d/width.list`,
    args: { repo: `deb [trusted=yes] file:${WORK} ./`, filename: 'width', update_cache: false },
  }),
  deb822_repository: (scale) => ({
    prepare: 'rm -f /etc/apt/sources.list.d/width.sources',
    args: {
      name: 'width',
      enabled: false,
      uris: WEB,
      suites: 'stable',
      components: numbered(3 * scale, (n) => `c${n}`),
    },
  }),
  debconf: {
    prepare: 'echo PURGE | debconf-communicate width',
    args: { name: 'width', question: 'width/answer', vtype: 'string', value: 'yes' },
  },
  dpkg_divert: { prepare: 'dpkg-divert --no-rename --remove /etc/width', args: { path: '/etc/width' } },
  dpkg_selections: { prepare: 'echo tar install | dpkg --set-selections', args: { name: 'tar', selection: 'hold' } },
  package: (scale) => ({ prepare: debs('any-', scale), args: { name: numbered(scale, (index) => `any-${index}`) } }),
  pip: (scale) => ({
    prepare: wheels(scale),
    args: {
      name: numbered(scale, (index) => `width${index}`),
      extra_args: `--no-index --find-links ${WORK}/wheels`,
      break_system_packages: true,
    },
  }),
  yum_repository: (scale) => ({
    prepare: `${seq(5 * scale, '[r&]\\nname = r&\\nbaseurl = file:///srv/&\\n')} > all.repo`,
    args: { name: 'width', description: 'width', baseurl: WEB, reposdir: WORK, file: 'all' },
  }),
};

const SYSTEM: Record<string, ModuleCase> = {
  alternatives: (scale) => ({
    prepare: 'update-alternatives --remove-all width || true',
    args: {
      ...{ name: 'width', link: `${WORK}/link`, path: '/usr/bin/true' },
      subcommands: numbered(2 * scale, (n) => ({ name: `width${n}`, link: `${WORK}/link${n}`, path: '/usr/bin/true' })),
    },
  }),
  authorized_key: (scale) => ({
    args: { user: 'ops', path: `${WORK}/authorized`, manage_dir: false, key: lines(10 * scale, sshKey) },
  }),
  capabilities: { prepare: 'cp /usr/bin/true able', args: { path: `${WORK}/able`, capability: 'cap_net_raw=ep' } },
  cron: (scale) => ({
    prepare: `${seq(20 * scale, '#Ansible: job &\\n0 0 30 2 * true &')} | crontab -`,
    args: { name: 'width', job: 'true', day: '30', month: '2' },
  }),
  filesystem: (scale) => ({
    prepare: `truncate -s ${20 * scale}M disk`,
    args: { dev: `${WORK}/disk`, fstype: 'ext4' },
  }),
  group: { prepare: 'groupdel width-group || true', args: { name: 'width-group' } },
  iptables: (scale) => ({
    prepare: `{ echo '*filter'; echo ':WIDTH -'; ${seq(100 * scale, '-A WIDTH -p tcp --dport & -j ACCEPT')}
      echo COMMIT; } | iptables-restore`,
    args: { chain: 'WIDTH', protocol: 'udp', destination_port: '53', jump: 'ACCEPT' },
  }),
  known_hosts: (scale) => ({
    prepare: `${seq(200 * scale, `host& ${sshKey()}`)} > known`,
    args: { path: `${WORK}/known`, name: 'new', key: `new ${sshKey()}` },
  }),
  locale_gen: {
    prepare: `sed -i 's/^en_/# &/' /etc/locale.gen; rm -f /usr/lib/locale/locale-archive`,
    args: { name: 'en_US' },
  },
  mount: (scale) => ({
    prepare: `${seq(20 * scale, 'tmpfs /mnt/& tmpfs defaults 0 0')} > fstab`,
    args: { path: `${WORK}/point`, src: 'tmpfs', fstype: 'tmpfs', state: 'present', fstab: `${WORK}/fstab` },
  }),
  openssh_keypair: { args: { path: `${WORK}/id`, type: 'ed25519' } },
  openssl_csr: (scale) => ({
    prepare: privateKey('csr.key'),
    args: { path: `${WORK}/new.csr`, privatekey_path: `${WORK}/csr.key`, subject_alt_name: altNames(5 * scale) },
  }),
  openssl_privatekey: { args: { path: `${WORK}/new.key`, type: 'ECC', curve: 'secp256r1' } },
  pam_limits: (scale) => ({
    prepare: `${seq(50 * scale, 'user& soft nofile 1024')} > limits`,
    args: { dest: `${WORK}/limits`, domain: 'ops', limit_type: 'soft', limit_item: 'nofile', value: '4096' },
  }),
  pamd: (scale) => ({
    prepare: `${seq(20 * scale, 'auth required pam_&.so')} > pam`,
    args: {
      path: WORK,
      name: 'pam',
      type: 'auth',
      control: 'required',
      module_path: 'pam_9.so',
      new_control: 'optional',
    },
  }),
  service: { prepare: unit('width-a'), args: { name: 'width-a', state: 'started', enabled: true } },
  sysctl: (scale) => ({
    prepare: `${seq(50 * scale, 'net.width.key& = 1')} > sysctl.conf`,
    args: { name: 'net.ipv4.tcp_syncookies', value: '1', sysctl_file: `${WORK}/sysctl.conf`, reload: false },
  }),
  systemd_service: { prepare: unit('width-b'), args: { name: 'width-b', state: 'started', enabled: true } },
  sysvinit: {
    prepare: `printf '#!/bin/sh\\ncase $1 in start) : > ${WORK}/up;; status) test -e ${WORK}/up || exit 3;; esac\\n' |
      install /dev/stdin /etc/init.d/width-c`,
    args: { name: 'width-c', state: 'started' },
  },
  ufw: { prepare: 'ufw delete allow 8443/tcp', args: { rule: 'allow', port: '8443', proto: 'tcp' } },
  user: (scale) => ({
    prepare: `userdel -r width || true; sed -i '/^team[0-9]/d' /etc/group /etc/gshadow
      ${seq(3 * scale, 'team&:x:50&:')} >> /etc/group; grpconv`,
    args: { name: 'width', shell: '/bin/bash', groups: numbered(3 * scale, (index) => `team${index}`) },
  }),
  x509_certificate: (scale) => ({
    prepare: `${privateKey('crt.key')}
      openssl req -new -key crt.key -subj /CN=width -addext subjectAltName=${altNames(5 * scale).join()} -out crt.csr`,
    args: {
      path: `${WORK}/crt`,
      privatekey_path: `${WORK}/crt.key`,
      csr_path: `${WORK}/crt.csr`,
      provider: 'selfsigned',
    },
  }),
};

/** Each is one playbook, and the tools take turns after each. */
export const HOST_CASES: readonly Record<string, ModuleCase>[] = [FILES, COMMANDS_AND_FACTS, PACKAGING, SYSTEM];

export const OTHER_NAMES: Record<string, string> = {
  systemd: 'systemd_service',
  openssl_certificate: 'x509_certificate',
};

export const UNTIMED_MODULES: Record<string, readonly string[]> = {
  'needs its own kernel': [
    ...['hostname', 'lvg', 'lvol', 'modprobe', 'reboot', 'seboolean', 'selinux', 'seport', 'timezone'],
  ],
  'needs another distribution': ['apk', 'dnf', 'dnf5', 'pacman', 'rpm_key', 'yum', 'zypper'],
  'needs Kubernetes': ['helm', 'k8s', 'k8s_info'],
  'would take over the packet filter that the other cases use': ['firewalld'],
  'takes the time that it is told to': ['pause'],
};
