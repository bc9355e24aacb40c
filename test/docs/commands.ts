// Finds the shell commands of the manual.
import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../../src/core/package-files.js';

export interface DocumentedCommand {
  /** One line of shell, without its comment. */
  readonly text: string;
  /** `page:line`. */
  readonly source: string;
  /** Whether it stands in a sentence or a table, where it may only be a name. */
  readonly isInline: boolean;
}

const SHELLS = ['sh', 'bash', 'zsh', 'shell'];
const INLINE_COMMAND = /^(\w+=\S* )*((npm|npx|node|kubectl|ssh) |\.ci\/run)|(^|[ (])tsprov \S/;

/** Drops a comment, but not a `#` within quotes or a word. */
const withoutComment = (line: string) =>
  line.replace(/'[^']*'|"[^"]*"|(?:^|\s)#.*/g, (part) => (/^['"]/.test(part) ? part : '')).trim();

/** Every line of a shell block, each `$ ` line of another block, and the code spans that start one of our programs. */
export function commandsIn(page: string, markdown: string): DocumentedCommand[] {
  const commands: DocumentedCommand[] = [];
  const lines = markdown.split(/\r?\n/);
  let language: string | undefined;
  for (let index = 0; index < lines.length; index++) {
    const source = `${page}:${index + 1}`;
    let line = lines[index]!.trim();
    const fence = /^(?:`{3,}|~{3,})\s*(\w*)/.exec(line);
    if (fence) {
      language = language === undefined ? fence[1] : undefined;
      if (language === '') throw new Error(`${source}: give the block a language, such as sh or text`);
    } else if (language === undefined) {
      const spans = [...line.matchAll(/`([^`]+)`/g)].map(([, span]) => span!.replaceAll('\\|', '|'));
      for (const text of spans) if (INLINE_COMMAND.test(text)) commands.push({ text, source, isInline: true });
    } else if (SHELLS.includes(language) || line.startsWith('$ ')) {
      while (line.endsWith('\\')) line = line.slice(0, -1) + lines[++index]!.trim();
      const text = withoutComment(line.replace(/^\$ /, ''));
      if (text) commands.push({ text, source, isInline: false });
    }
  }
  return commands;
}

/** In the order of the README and then of the pages. */
export function documentedCommands(): DocumentedCommand[] {
  const pages = readdirSync(packageFile('docs')).filter((name) => name.endsWith('.md'));
  return ['README.md', ...pages.sort().map((name) => `docs/${name}`)].flatMap((page) =>
    commandsIn(page, readFileSync(packageFile(page), 'utf8')),
  );
}
