import { doctor, type DoctorOutcome } from '../operations/doctor.js';
import { formatVerdict } from '../report/cluster/verdict.js';
import { runClusterCommand } from './common/cluster-command.js';
import { commaList } from './flags/values.js';

const isArchive = (file: string): boolean => !/\.html?$/i.test(file);

export function main(argv: string[]): Promise<number> {
  return runClusterCommand<{ tags?: string[]; report?: string }, DoctorOutcome>(
    {
      name: 'doctor',
      summary: 'Find what is wrong with the hosts or the cluster, root causes first. It changes nothing.',
      example: 'tsprov doctor -i hosts.yaml --report support.tar.gz',
      addFlags: (command) =>
        command
          .option('-t, --tags <tags>', '"etcd" leaves out what only Kubernetes needs of the hosts', commaList)
          .option('--report <file>', 'write a support archive (.tar.gz) with secrets removed, or a page (.html)'),
      writesReport: isArchive,
      run: (options, { tags, report }) =>
        doctor({
          ...options,
          report: report !== undefined && isArchive(report) ? report : undefined,
          tags,
        }),
      conclude: ({ findings, report }, paint) => [
        formatVerdict(findings, paint),
        ...(report ? [`report: ${report}`] : []),
      ],
    },
    argv,
  );
}
