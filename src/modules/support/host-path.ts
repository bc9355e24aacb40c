import { Command, quote, sh } from '../../transport/command.js';

const HOME_PREFIX = /^~[\w.-]*(?:\/|$)/;
const VARIABLE = /(\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\})/;

/** One shell word in which the host expands a leading `~` and those variables that are set, and nothing else. */
export function hostPath(path: string): Command {
  const home = HOME_PREFIX.exec(path)?.[0] ?? '';
  const parts = path.slice(home.length).split(VARIABLE);
  const words = parts.map((part, index) => (index % 2 === 1 ? variableOrLiteral(part) : part && quote(part)));
  return new Command(home + words.join('') || "''");
}

/** Whether the host would expand nothing in the path. */
export function isExpanded(path: string): boolean {
  return !HOME_PREFIX.test(path) && !VARIABLE.test(path);
}

function variableOrLiteral(reference: string): string {
  const name = reference.replace(/[${}]/g, '');
  const literal = reference.replace(/[$}]/g, '\\$&');
  return `"\${${name}-${literal}}"`;
}

/** An already expanded path in a form that no program takes for an option. */
export function operand(path: string): string {
  return path.startsWith('/') ? path : `./${path}`;
}

/** Sets a shell variable to a path, in a form that no program takes for an option and `cd` does not search for. */
export function assignPath(variable: string, path: Command | string): Command {
  const name = new Command(variable);
  return sh`${name}=${path}; case $${name} in /*) ;; *) ${name}=./$${name};; esac`;
}
