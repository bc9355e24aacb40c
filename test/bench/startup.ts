import { CLI, inScratchFolder, inSeconds, medians, printRow, ratio, timed } from './measure.js';
import { writeClusterInventory } from './cluster-inventory.js';

const REPEATS = 31;

export function benchStartup(): Promise<void> {
  return inScratchFolder(async (scratch) => {
    const works = {
      'node -e 0': ['-e', '0'],
      'tsprov --version': [CLI, '--version'],
      'tsprov validate, 3 hosts': [CLI, 'validate', '-i', writeClusterInventory(scratch, 3)],
    };
    const runs = await medians(
      REPEATS,
      Object.values(works).map((args) => () => timed(process.execPath, args)),
    );
    for (const [index, work] of Object.keys(works).entries()) {
      const { seconds } = runs[index]!;
      printRow(work, inSeconds(seconds), ratio(seconds, runs[0]!.seconds));
    }
  });
}
