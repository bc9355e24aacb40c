// Completion offers what `--help` lists, so the two cannot disagree, and no command is loaded but the one being typed.

/** The help of `tsprov ...path`. */
export type ReadHelp = (path: readonly string[]) => string;

/** The entries under a heading, each on one line. */
function entries(help: string, heading: string): string[] {
  const [, body = ''] = new RegExp(`^${heading}:\\n((?: .*\\n?)*)`, 'm').exec(help) ?? [];
  return body.split(/^ {2}(?=\S)/m).flatMap((entry) => (entry ? [entry.replace(/\n +/g, ' ')] : []));
}

function choicesOf(entry: string): string[] {
  return /\(choices: ((?:"[^"]*",? ?)+)/.exec(entry)?.[1]?.match(/[^", ]+/g) ?? [];
}

function flagsOf(entry: string): string[] {
  return /^-[\w-]+(, -[\w-]+)*/.exec(entry)?.[0].split(', ') ?? [];
}

export function subcommandsIn(help: string): string[] {
  return entries(help, 'Commands')
    .map((entry) => entry.split(/[ |]/)[0]!)
    .filter((name) => name !== 'help');
}

/** What may stand for the last of the words. With none, the shell offers files. */
export function candidates(words: readonly string[], readHelp: ReadHelp): string[] {
  const [typed, current] = [words.slice(0, -1), words.at(-1) ?? ''];
  const path: string[] = [];
  let help = readHelp(path);
  // Only names that the help lists are passed on, so nothing that was typed can start real work.
  while (subcommandsIn(help).includes(typed[path.length] ?? '')) {
    path.push(typed[path.length]!);
    help = readHelp(path);
  }
  const options = entries(help, 'Options');
  const awaitingValue = options.find(
    (entry) => flagsOf(entry).includes(typed.at(-1) ?? '') && /^[\w, -]+ </.test(entry),
  );
  let all: string[];
  if (awaitingValue) all = choicesOf(awaitingValue);
  else if (current.startsWith('-')) all = options.flatMap(flagsOf);
  else
    all = typed.length > path.length ? [] : [...subcommandsIn(help), ...entries(help, 'Arguments').flatMap(choicesOf)];
  return all.filter((word) => word.startsWith(current));
}
