import { posix } from 'node:path';
import { sh } from '../../../transport/command.js';
import { parseJson } from '../../../values/json.js';
import type { Dict, Value } from '../../../values/value.js';
import { assignPath, hostPath } from '../../support/host-path.js';
import type { Collector } from '../collector.js';

/** `ansible_local`: each `*.fact` in `folder` is run if it is executable, and read otherwise. */
export function localFacts(folder: string, warn: (message: string) => void): Collector {
  return {
    names: ['local'],
    minimal: true,
    commands: {
      local: sh`${assignPath('folder', hostPath(folder))}
for fact in "$folder"/*.fact; do
  [ -L "$fact" ] && [ ! -e "$fact" ] && printf '\\000- %s\\000' "$fact"
  [ -f "$fact" ] || continue
  if [ -x "$fact" ]; then "$fact"; else cat "$fact"; fi
  printf '\\000%s %s\\000' $? "$fact"
done`,
    },
    collect(survey) {
      const local: Dict = new Map();
      for (const [, text, exitCode, path] of survey.output('local').matchAll(/([^\0]*)\0(\d+|-) ([^\0]*)\0/g)) {
        const value = exitCode === '0' ? parseFact(text!) : undefined;
        const problem = problemWith(path!, exitCode!);
        if (value === undefined) warn(problem);
        local.set(posix.basename(path!, '.fact'), value === undefined ? problem : value);
      }
      return { local };
    },
  };
}

function problemWith(path: string, exitCode: string): string {
  if (exitCode === '-') return `Could not stat fact (${path}): it links to nothing`;
  if (exitCode === '0') return `error loading facts as JSON or ini - please check content: ${path}`;
  return `Failure executing fact script (${path}), rc: ${exitCode}`;
}

function parseFact(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return parseIni(text);
  }
}

/** Keys in lower case, all values text, indented lines continuing a value, and `[DEFAULT]` in every section. */
function parseIni(text: string): Dict | undefined {
  const sections = new Map<string, Map<string, string>>();
  let section: Map<string, string> | undefined;
  let last: { key: string; indent: number } | undefined;
  for (const line of text.split(/\r?\n/).filter((candidate) => !/^\s*([#;]|$)/.test(candidate))) {
    const [content, indent] = [line.trim(), line.search(/\S/)];
    const header = /^\[(.+)\]/.exec(content);
    const entry = /^(.+?)\s*[=:]\s*(.*)$/.exec(content);
    if (section && last && indent > last.indent) section.set(last.key, `${section.get(last.key)}\n${content}`);
    else if (header) {
      sections.set(header[1]!, (section = new Map()));
      last = undefined;
    } else if (section && entry) {
      last = { key: entry[1]!.toLowerCase(), indent };
      section.set(last.key, entry[2]!);
    } else return undefined;
  }
  const defaults = sections.get('DEFAULT') ?? [];
  sections.delete('DEFAULT');
  return new Map(Array.from(sections, ([name, entries]) => [name, new Map([...defaults, ...entries])]));
}
