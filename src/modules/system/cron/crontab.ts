import { ModuleFailure } from '../../../engine/module.js';

/** Entries keep the marker that Ansible gives them, so that either tool finds the other's. */
const MARKER = '#Ansible: ';

export function jobNames(lines: readonly string[]): string[] {
  return lines.filter((line) => line.startsWith(MARKER)).map((line) => line.slice(MARKER.length));
}

export function variableNames(lines: readonly string[]): string[] {
  return lines.flatMap((line) => /^([^\s=#]+)=/.exec(line)?.[1] ?? []);
}

/** Sets or removes the named job. An unnamed line with the same text is adopted, not repeated. */
export function withJob(lines: readonly string[], name: string, job: string | undefined): string[] {
  const entry = job === undefined ? [] : [MARKER + name, job];
  const named = lines.indexOf(MARKER + name);
  if (named >= 0) return lines.toSpliced(named, 2, ...entry);
  const unnamed = lines.findIndex((line, index) => line === job && !lines[index - 1]?.startsWith(MARKER));
  return unnamed >= 0 ? lines.toSpliced(unnamed, 1, ...entry) : [...lines, ...entry];
}

export interface Placement {
  readonly insertafter?: string | undefined;
  readonly insertbefore?: string | undefined;
}

/** Sets or removes a variable. A new one goes to the top, or beside another. */
export function withVariable(
  lines: readonly string[],
  name: string,
  value: string | undefined,
  { insertafter, insertbefore }: Placement,
): string[] {
  const declaration = value === undefined ? [] : [`${name}="${value}"`];
  const declares = (variable: string) => (line: string) => line.startsWith(`${variable}=`);
  if (value === undefined || lines.some(declares(name))) {
    return lines.flatMap((line) => (declares(name)(line) ? declaration : line));
  }
  const neighbour = insertafter ?? insertbefore;
  if (neighbour === undefined) return [...declaration, ...lines];
  const index = lines.findIndex(declares(neighbour));
  if (index < 0) throw new ModuleFailure(`Variable named '${neighbour}' not found.`);
  return lines.toSpliced(insertafter === undefined ? index : index + 1, 0, ...declaration);
}
