export interface Subcommand {
  readonly name: string;
  readonly link: string;
  readonly path: string;
}

export interface Alternative {
  readonly path: string;
  readonly priority: number;
  readonly family: string | undefined;
  readonly subcommands: readonly (Omit<Subcommand, 'link'> & { readonly link: string | undefined })[];
}

export interface AlternativesGroup {
  readonly mode: string | undefined;
  readonly selected: string | undefined;
  /** Red Hat's tool does not show links. */
  readonly link: string | undefined;
  readonly alternatives: readonly Alternative[];
}

/** Reads `update-alternatives --display`, Debian's or Red Hat's. */
export function parseGroup(display: string): AlternativesGroup {
  const links = new Map(
    Array.from(display.matchAll(/^\s+(?:slave|follower) (\S+) is (.*)$/gm), (match) => [match[1], match[2]]),
  );
  const blocks = display.matchAll(/^(\/.*?) - (?:family (\S+) )?priority (-?\d+)\n((?: .*\n)*)/gm);
  const alternatives = Array.from(blocks, ([, path = '', family, priority, details = '']) => ({
    path,
    family,
    priority: Number(priority),
    subcommands: Array.from(details.matchAll(/(?:slave|follower) (\S+): (\/.*)/g), ([, name = '', target = '']) => ({
      name,
      path: target,
      link: links.get(name),
    })),
  }));
  return {
    mode: / - (?:status is )?(auto|manual)/.exec(display)?.[1],
    selected: /link currently points to (.*)/.exec(display)?.[1],
    link: /^\s+link \S+ is (.*)/m.exec(display)?.[1],
    alternatives,
  };
}

export function hasSubcommands({ subcommands }: Alternative, wanted: readonly Subcommand[]): boolean {
  const isPresent = ({ name, path, link }: Subcommand): boolean =>
    subcommands.some((current) => current.name === name && current.path === path && (current.link ?? link) === link);
  return subcommands.length === wanted.length && wanted.every(isPresent);
}
