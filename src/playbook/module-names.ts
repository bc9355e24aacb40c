const BUILTIN = 'ansible.builtin.';

export const IMPORT_ROLE = `${BUILTIN}import_role`;
export const IMPORT_TASKS = `${BUILTIN}import_tasks`;
export const INCLUDE_ROLE = `${BUILTIN}include_role`;
export const INCLUDE_TASKS = `${BUILTIN}include_tasks`;
export const META = `${BUILTIN}meta`;

/** Actions that the loader and the engine carry out themselves. */
const STRUCTURAL_ACTIONS: readonly string[] = [IMPORT_ROLE, IMPORT_TASKS, INCLUDE_ROLE, INCLUDE_TASKS, META];

/** The last part of a module's name. */
export function shortName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

/** Turns module names as people write them into full names. */
export class ModuleNames {
  private readonly fullNames: ReadonlySet<string>;
  private readonly byShortName = new Map<string, string>();

  constructor(fullNames: readonly string[]) {
    this.fullNames = new Set([...STRUCTURAL_ACTIONS, ...fullNames]);
    for (const name of this.fullNames) {
      const short = shortName(name);
      const isRedirected = /^(ansible|community|kubernetes)\./.test(name) && !this.byShortName.has(short);
      if (name.startsWith(BUILTIN) || isRedirected) this.byShortName.set(short, name);
    }
  }

  /** Every name that resolves, for suggestions. */
  known(): string[] {
    return [...this.byShortName.keys(), ...this.fullNames];
  }

  resolve(written: string, collections: readonly string[] = []): string | undefined {
    if (this.fullNames.has(written)) return written;
    const listed = collections.map((collection) => `${collection}.${written}`).find((name) => this.fullNames.has(name));
    return listed ?? this.byShortName.get(written.replace(/^ansible\.(builtin|legacy)\./, ''));
  }
}
