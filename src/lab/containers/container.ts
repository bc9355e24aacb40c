import { GenericContainer, Wait } from 'testcontainers';
import type { Engine } from '../engine.js';
import { entryScript, seedDir, sharedImagesDir } from './entry-script.js';
import type { KeyPair } from '../keys.js';
import type { HostAddresses } from './networks.js';
import type { HostKind } from '../options.js';
import type { HostTemplate, LabHost } from '../record.js';

export interface Attachment extends HostAddresses {
  readonly network: string;
}

export interface ContainerPlan extends HostTemplate {
  readonly host: LabHost;
  readonly kind: HostKind;
  /** The main network comes first. */
  readonly attachments: readonly [Attachment, ...Attachment[]];
  readonly hostKey: KeyPair;
  readonly authorizedKey: string;
}

const gibibyte = 1024 ** 3;

function endpointOf({ address, address6 }: Attachment): { IPAMConfig: { IPv4Address: string; IPv6Address?: string } } {
  return { IPAMConfig: { IPv4Address: address, IPv6Address: address6 } };
}

function seedFiles(plan: ContainerPlan): { target: string; content: string; mode: number }[] {
  const { name, address } = plan.host;
  const seeds = {
    entry: entryScript(plan.kind),
    authorized_keys: plan.authorizedKey,
    hostname: `${name}\n`,
    hosts: `127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n${address} ${name}\n`,
    // The engine's own resolver is on a loopback address, which would make CoreDNS ask itself.
    'resolv.conf': plan.nameservers.map((server) => `nameserver ${server}\n`).join(''),
  };
  return [
    ...Object.entries(seeds).map(([file, content]) => ({ target: `${seedDir}/${file}`, content, mode: 0o644 })),
    { target: '/etc/ssh/ssh_host_ed25519_key', content: plan.hostKey.privateKey, mode: 0o600 },
    { target: '/etc/ssh/ssh_host_ed25519_key.pub', content: plan.hostKey.publicKey, mode: 0o644 },
  ];
}

/** One host, with fixed addresses and the least rights that its kind needs. */
export class HostContainer extends GenericContainer {
  constructor(
    private readonly engine: Engine,
    private readonly plan: ContainerPlan,
  ) {
    super(plan.image);
    const [main] = plan.attachments;
    // testcontainers' reaper would remove the hosts when `lab up` returns.
    this.autoCleanup = false;
    this.withName(plan.host.container).withHostname(plan.host.name).withLabels(plan.labels);
    this.withEntrypoint(['/bin/sh', `${seedDir}/entry`]).withCopyContentToContainer(seedFiles(plan));
    this.withNetworkMode(main.network).withWaitStrategy(Wait.forAll([]));
    this.createOpts.NetworkingConfig = { EndpointsConfig: { [main.network]: endpointOf(main) } };
    this.hostConfig.PidsLimit = 4096;
    this.hostConfig.Memory = 4 * gibibyte;
    if (plan.host.ssh.address !== plan.host.address) this.publishPorts();
    if (plan.kind !== 'ssh') this.allowSystemd();
    if (plan.kind === 'node') this.allowKubelet();
  }

  protected override async containerCreated(id: string): Promise<void> {
    for (const attachment of this.plan.attachments.slice(1)) {
      await this.engine
        .getNetwork(attachment.network)
        .connect({ Container: id, EndpointConfig: endpointOf(attachment) });
    }
  }

  private publishPorts(): void {
    const { ssh, api, etcd } = this.plan.host;
    this.createOpts.ExposedPorts = { '22/tcp': {}, '6443/tcp': {}, '2379/tcp': {} };
    this.hostConfig.PortBindings = {
      '22/tcp': [{ HostIp: ssh.address, HostPort: String(ssh.port) }],
      '6443/tcp': [{ HostIp: api.address, HostPort: String(api.port) }],
      '2379/tcp': [{ HostIp: etcd.address, HostPort: String(etcd.port) }],
    };
  }

  private allowSystemd(): void {
    this.withEnvironment({ container: 'docker' }).withTmpFs({ '/run': 'exec,mode=755', '/run/lock': '' });
    // Docker's AppArmor profile denies the entry script's mounts.
    this.withAddedCapabilities('SYS_ADMIN', 'NET_ADMIN').withSecurityOpt('apparmor=unconfined');
    Object.assign(this.hostConfig, { CgroupnsMode: 'private' });
    this.createOpts.Tty = true;
    this.createOpts.StopSignal = 'SIGRTMIN+3';
  }

  private allowKubelet(): void {
    // overlayfs cannot stack on the container's own overlay.
    this.createOpts.Volumes = { '/var/lib/containerd': {}, '/var/lib/kubelet': {} };
    if (this.plan.sharedImages) this.hostConfig.Binds = [`${this.plan.sharedImages}:${sharedImagesDir}:ro`];
    this.withTmpFs({ '/tmp': 'exec' }).withAddedCapabilities('SYS_PTRACE').withSecurityOpt('seccomp=unconfined');
    // kube-proxy is a privileged pod, and asks for every device.
    this.hostConfig.DeviceCgroupRules = ['a *:* rwm'];
    // A control plane that is short of processor time misses its own deadlines.
    this.hostConfig.CpuShares = 4096;
    this.hostConfig.Privileged = this.plan.privileged;
  }
}
