import { Option, type Command } from 'commander';
import type { AccessGrant } from '../core/public-results.js';
import { grantAccess, listAccess, revokeAccess, type GrantOutcome } from '../operations/access/grants.js';
import { ACCESS_ROLES } from '../operations/access/request.js';
import { kubeconfig } from '../operations/admin-kubeconfig.js';
import type { Outcome } from '../operations/open-cluster.js';
import type { RunOptions } from '../operations/open-run.js';
import { formatGrants } from '../report/cluster/grants.js';
import { count, type Paint } from '../report/style.js';
import { runClusterCommand } from './common/cluster-command.js';
import { someText } from './flags/values.js';

interface Flags {
  readonly output?: string;
  readonly user?: string;
  readonly for?: string;
  readonly role?: string;
  readonly namespace?: string;
  readonly ttl?: string;
  readonly list?: boolean;
  readonly revoke?: string;
}

type Result = Outcome & Partial<GrantOutcome>;

const OF_A_GRANT = ['role', 'namespace', 'ttl'] as const;

function addFlags(command: Command): void {
  const ofFiles = ['output', 'for', ...OF_A_GRANT];
  command
    .option('-o, --output <file>', 'where to save it (default: artifacts/admin.conf beside the inventory)')
    .option('--for <name>', 'make a short-lived kubeconfig for someone else; needs -o', someText)
    .addOption(new Option('--role <role>', 'what that one may do (default: view)').choices(ACCESS_ROLES))
    .option('--namespace <name>', 'where it may do so (default: in all)', someText)
    .option('--ttl <time>', 'how long it lasts, from 10m to 365d (default: 8h)', someText)
    .addOption(new Option('--list', 'show who has such access').conflicts([...ofFiles, 'revoke']))
    .addOption(
      new Option('--revoke <name>', "end all of someone's access at once").argParser(someText).conflicts(ofFiles),
    );
}

/** A forgotten `--for` must not hand out the admin's file. */
function misuse(flags: Flags): string | undefined {
  if (flags.for !== undefined) return flags.output ? undefined : '--for needs -o and a file';
  const stray = OF_A_GRANT.find((name) => flags[name] !== undefined);
  return stray && `--${stray} needs --for and a name`;
}

function run(
  options: RunOptions,
  { for: name, role, namespace, ttl, output, user, list, revoke }: Flags,
): Promise<Result> {
  if (list) return listAccess(options);
  if (revoke !== undefined) return revokeAccess(options, revoke);
  if (name !== undefined) return grantAccess({ ...options, name, role, namespace, ttl, output });
  const message = `--user ${user} is only the SSH login: the kubeconfig is the admin's, whoever fetches it`;
  if (user) options.emit?.({ type: 'notice', message });
  return kubeconfig({ ...options, output });
}

function describe(grants: readonly AccessGrant[], paint: Paint, { revoke }: Flags): string[] {
  if (grants.length === 0) return ['Nobody has a kubeconfig from --for.'];
  const revoked = revoke === undefined ? [] : ['', `Revoked ${count(grants.length, 'kubeconfig')}.`];
  return [...formatGrants(grants, paint), ...revoked];
}

function conclude({ grants, kubeconfig: path, expires }: Result): string[] {
  if (!path || !expires) return [];
  const power = grants ? [] : [`Whoever holds this file is cluster-admin until ${expires.slice(0, 10)}.`];
  return [...power, `kubeconfig: ${path}`];
}

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<Flags, Result>(
    {
      name: 'kubeconfig',
      summary: "Fetch the admin's kubeconfig, which is cluster-admin; or give, list and revoke access for others.",
      example: 'tsprov kubeconfig -i hosts.yaml --for alice --role edit --namespace shop -o alice.conf',
      addFlags,
      misuse,
      run,
      describe: ({ ok, grants }, paint, _, flags) => (ok && grants ? describe(grants, paint, flags) : []),
      conclude,
    },
    argv,
  );
}
