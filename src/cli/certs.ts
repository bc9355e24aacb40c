import { Argument, Option } from 'commander';
import { exportPki, type ExportOutcome } from '../operations/certs/export.js';
import { listCertificates, type CertificatesOutcome } from '../operations/certs/list.js';
import { renewCertificates } from '../operations/certs/renew.js';
import { AUTHORITIES, PAUSES, rotateAuthorities, type RotateOptions } from '../operations/certs/rotate.js';
import type { ChangingOutcome } from '../operations/changing.js';
import { formatCertificates } from '../report/cluster/summary.js';
import { formatEnding } from '../report/cluster/verdict.js';
import { asSubcommand, type ClusterCommand } from './common/cluster-command.js';
import { dispatch } from './dispatch.js';

const list: ClusterCommand<object, CertificatesOutcome> = {
  name: 'certs list',
  summary: 'Show every certificate on the hosts, and when it ends.',
  example: 'tsprov certs list -i hosts.yaml',
  run: listCertificates,
  describe: ({ certificates }, paint, width) => formatCertificates(certificates, paint, width),
  conclude: () => [],
};

const renew: ClusterCommand<object, ChangingOutcome> = {
  name: 'certs renew',
  summary: 'Issue every certificate anew under the same CAs, and restart what uses them.',
  example: 'tsprov certs renew -i hosts.yaml',
  installs: true,
  run: renewCertificates,
  conclude: (...ending) => [formatEnding(...ending)],
};

const rotate: ClusterCommand<Pick<RotateOptions, 'stopAfter'>, ChangingOutcome> = {
  name: 'certs rotate-ca',
  summary: 'Replace the CAs in three stages: trust both, switch, drop the old.',
  example: 'tsprov certs rotate-ca etcd -i hosts.yaml',
  installs: true,
  addFlags: (command) =>
    command
      .addArgument(new Argument('[ca]', 'only this one').choices(AUTHORITIES))
      .addOption(new Option('--stop-after <stage>', 'run the command again to go on').choices(PAUSES)),
  run: (options, { stopAfter }, [authority]) =>
    rotateAuthorities({ ...options, stopAfter, authority: authority as RotateOptions['authority'] }),
  conclude: (...ending) => [formatEnding(...ending)],
};

const exportCommand: ClusterCommand<object, ExportOutcome> = {
  name: 'certs export',
  summary: 'Save the CAs and keys that a rebuild on new machines needs.',
  example: 'tsprov certs export backup/pki -i hosts.yaml',
  addFlags: (command) => command.argument('<folder>', 'a folder on this machine'),
  run: (options, _, [folder]) => exportPki({ ...options, folder: folder! }),
  describe: ({ files }) => [...files],
  conclude: ({ ok }) => (ok ? ['Keep these secret: they give full control of the cluster.'] : []),
};

export function main(argv: string[]): Promise<number> {
  const commands = {
    list: asSubcommand(list),
    renew: asSubcommand(renew),
    'rotate-ca': asSubcommand(rotate),
    export: asSubcommand(exportCommand),
  };
  return dispatch('tsprov certs', commands, argv);
}
