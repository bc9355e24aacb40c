import { createHash } from 'node:crypto';

export const selections = ['default', 'unit', 'all', 'vm', 'crash', 'kubespray', 'components'] as const;
export type Selection = (typeof selections)[number];

export interface Sample {
  readonly seed: string;
  readonly size: number;
  /** Such suites run one after another, so at most one is drawn. */
  readonly startsNodes: (file: string) => boolean;
}

export const isMainJob = (file: string): boolean => file.startsWith('test/integration/main-job');

const isAlwaysRun = (file: string): boolean =>
  isMainJob(file) || /^test\/integration\/(crash-sample|takeover|like-ubuntu)\.test/.test(file);

/** It takes many minutes, or sits out the product's time limits, and could take the default run past its half hour. */
export const isSlow = (file: string): boolean => file.endsWith('.slow.test.ts');

/** The files of each mocha process: all unit tests share one, and each suite with hosts has its own. */
export function selectTests(files: readonly string[], selection: Selection, sample: Sample): string[][] {
  const under = (folder: string): string[] => files.filter((file) => file.startsWith(`test/${folder}/`));
  const unit = files.filter((file) => !/^test\/(integration|default|vm|crash|kubespray|bench)\//.test(file));
  const always = files.filter(isAlwaysRun);
  const longer = under('integration').filter((file) => !isAlwaysRun(file));
  const drawn = draw(
    longer.filter((file) => !isSlow(file)),
    sample,
  );
  const apart = (suites: readonly string[]): string[][] => suites.map((file) => [file]);
  return {
    unit: [unit],
    default: [unit, ...apart([...always, ...drawn])],
    all: [unit, ...apart([...always, ...longer])],
    vm: apart(under('vm')),
    crash: apart(under('crash')),
    components: apart(under('default')),
    kubespray: apart(under('kubespray')),
  }[selection];
}

function draw(files: readonly string[], { seed, size, startsNodes }: Sample): string[] {
  const rank = (file: string): string => createHash('sha256').update(`${seed}\n${file}`).digest('hex');
  const ranked = files.toSorted((one, other) => rank(one).localeCompare(rank(other)));
  const withNodes = ranked.find(startsNodes);
  return ranked.filter((file) => file === withNodes || !startsNodes(file)).slice(0, size);
}
