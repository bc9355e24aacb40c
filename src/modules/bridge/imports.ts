const STATEMENT = /(?:^|[:;])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|[^\n;]*)/gm;

/**
 * The full names that a Python source may import. `from a import b` gives both `a` and `a.b`, as only the files tell
 * whether `b` is a module. Text that merely looks like an import adds a name too, which does no harm.
 */
export function importsOf(source: string, ownPackage: string): string[] {
  const code = source.replace(/\\\r?\n/g, ' ').replace(/#.*/g, '');
  return Array.from(code.matchAll(STATEMENT)).flatMap(([, from, list]) => {
    const names = list!.split(',').flatMap((item) => /[\w.]+/.exec(item) ?? []);
    if (from === undefined) return names;
    const base = absolute(from, ownPackage);
    return [base, ...names.map((name) => `${base}.${name}`)];
  });
}

function absolute(name: string, ownPackage: string): string {
  const rest = name.replace(/^\.+/, '');
  const dots = name.length - rest.length;
  if (dots === 0) return name;
  const parts = ownPackage.split('.');
  return [...parts.slice(0, parts.length - dots + 1), rest].filter(Boolean).join('.');
}
