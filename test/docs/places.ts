// Says where each command of the manual is run, or why it is not.
import { documentedCommands, type DocumentedCommand } from './commands.js';

const SUITES = {
  offline: 'test/docs/commands.test.ts',
  install: 'test/integration/install.test.ts',
  etcd: 'test/integration/manual-etcd.test.ts',
  cluster: 'test/integration/manual.test.ts',
  labRun: 'test/integration/test-clusters.test.ts',
};

export type Place = keyof typeof SUITES | { readonly notRun: string };

/** `tsprov graph` is whole as it stands. */
const NAMES = /^(?!tsprov graph$)((tsprov|kubectl)( [a-z][a-z-]*){1,2}|ssh -[GW]( \S+)?)$/;

/** The first row that matches decides. */
const PLACES: readonly (readonly [RegExp, Place])[] = [
  [/^npm (ci|link|pack|install|run docs)\b|^npx mocha test\/cli\//, 'install'],
  [/^npm run picture /, { notRun: 'it has blanks; test/scripts/picture.test.ts draws one' }],
  [
    /^(npm (test|run)|npx mocha|\.ci\/run|node .*\b(test|scripts)\/|node -e 0$)/,
    { notRun: 'it runs tests, checks or benchmarks' },
  ],
  [/^(ansible|git clone)/, { notRun: "it is another project's" }],
  [/^tsprov .*(\s[A-Z]{3,}(\s|\/|$)|\.\.\.)/, { notRun: 'it has a blank to fill in' }],
  [/^tsprov (validate|migrate|init|graph|schema|completion|inventory|help|--version|(.* )?--help)\b/, 'offline'],
  [/^eval "\$\(tsprov completion/, 'offline'],
  [/^tsprov .*(\d+\.\d+\.\d+\.\d+|~)/, { notRun: "it names an address or a file of the reader's" }],
  [/^tsprov vault /, { notRun: 'it needs a password and a file; test/cli/inventory-vault.test.ts has both' }],
  [/^tsprov galaxy /, { notRun: 'it asks the public Galaxy; test/galaxy/install.test.ts has a server of its own' }],
  [/^tsprov lab run /, 'labRun'],
  [/^tsprov lab (up --nodes 3|ssh|down) --dir lab( node\d)?$/, 'cluster'],
  [/^tsprov lab /, { notRun: 'it is for a lab of another shape' }],
  [/^tsprov (etcd|certs|roll|remove-node|reset|apply .*(--limit node4|--tags etcd))\b/, 'etcd'],
  [/^(tsprov|kubectl|ssh) /, 'cluster'],
];

export function placeOf({ text, isInline }: DocumentedCommand): Place | undefined {
  if (isInline && NAMES.test(text)) return { notRun: 'it only names a command' };
  return PLACES.find(([pattern]) => pattern.test(text.replace(/^(\w+=\S* )+/, '')))?.[1];
}

export function distinct<T extends { text: string }>(commands: readonly T[]): T[] {
  return commands.filter(({ text }, index) => commands.findIndex((other) => other.text === text) === index);
}

/**
 * The commands that one place runs, each once. The inventory that a command names becomes `inventory`, so that no
 * sample's address is dialled. Those that match `first` or `last` are moved there, in the order of the patterns.
 */
export function commandsFor(
  place: keyof typeof SUITES,
  { inventory = 'hosts.yaml', first = [] as RegExp[], last = [] as RegExp[] } = {},
): DocumentedCommand[] {
  const commands = documentedCommands()
    .filter((command) => placeOf(command) === place)
    .map((command) => ({ ...command, text: command.text.replace(/ (-i|--inventory)[ =]\S+/g, ` -i ${inventory}`) }));
  if (commands.length === 0) throw new Error(`the manual has no command left for ${SUITES[place]}`);
  const rank = ({ text }: DocumentedCommand) => {
    const [early, late] = [first, last].map((patterns) => patterns.findIndex((pattern) => pattern.test(text)));
    return early! >= 0 ? early! - first.length : late! + 1;
  };
  return distinct(commands).sort((one, other) => rank(one) - rank(other));
}
