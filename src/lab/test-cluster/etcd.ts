import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Etcd3 } from 'etcd3';
import { InputError } from '../../core/errors.js';
import { etcdCredentialFiles } from '../../cluster/components/etcd/client.js';
import { sh } from '../../transport/command.js';
import type { Lab } from '../lab.js';

type Credentials = NonNullable<ConstructorParameters<typeof Etcd3>[0]>['credentials'];

interface Access {
  readonly endpoints: readonly string[];
  readonly caFile: string;
  readonly certFile: string;
  readonly keyFile: string;
}

/** This machine's way into a lab's etcd. */
export class LabEtcd {
  private readonly clients: Etcd3[] = [];

  private constructor(
    readonly access: Access,
    private readonly members: readonly string[],
    private readonly credentials: Credentials,
  ) {}

  /** Copies the admin certificate of the first member into the lab's folder. */
  static async open(lab: Lab): Promise<LabEtcd> {
    const members = lab.groups.etcd;
    const onHost = etcdCredentialFiles('admin', { name: members[0]! });
    const copy = async (part: keyof typeof onHost): Promise<[string, Buffer]> => {
      const pem = Buffer.from(`${await lab.output(members[0]!, sh`cat ${onHost[part]}`.text)}\n`);
      const file = join(lab.dir, `etcd-${part}.pem`);
      await writeFile(file, pem, { mode: 0o600 });
      return [file, pem];
    };
    const [[caFile, rootCertificate], [certFile, certChain], [keyFile, privateKey]] = await Promise.all([
      copy('ca'),
      copy('cert'),
      copy('key'),
    ]);
    const endpoints = members
      .map((name) => lab.host(name).etcd)
      .map(({ address, port }) => `https://${address}:${port}`);
    return new LabEtcd({ endpoints, caFile, certFile, keyFile }, members, { rootCertificate, certChain, privateKey });
  }

  client(member?: string): Etcd3 {
    const { members, credentials } = this;
    const hosts = this.access.endpoints.filter((_, index) => member === undefined || members[index] === member);
    if (hosts.length === 0) throw new InputError(`${member} runs no etcd`, { fix: `use one of ${members.join(', ')}` });
    // Every member's certificate has this name. gRPC would send an address as the server name, which TLS forbids.
    const grpcOptions = { 'grpc.ssl_target_name_override': 'localhost', 'grpc.enable_http_proxy': 0 };
    const client = new Etcd3({ hosts, credentials, grpcOptions });
    this.clients.push(client);
    return client;
  }

  close(): void {
    for (const client of this.clients.splice(0)) client.close();
  }
}
