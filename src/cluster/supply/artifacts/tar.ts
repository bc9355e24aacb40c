/** Runs the controller's `tar`, which tells compression by itself, and gives its output. */
async function tar(...words: readonly string[]): Promise<string> {
  const { $ } = await import('zx/core');
  const result = await $({ nothrow: true, quiet: true })`tar ${words}`;
  if (!result.ok) throw new Error(result.stderr.trim().split('\n')[0]);
  return result.stdout;
}

export async function listArchive(archive: string): Promise<string[]> {
  return (await tar('-tf', archive)).split('\n').filter(Boolean);
}

export function readArchiveMember(archive: string, member: string): Promise<string> {
  return tar('-xOf', archive, member);
}

export async function extractArchive(archive: string, dir: string): Promise<void> {
  await tar('-xf', archive, '--no-same-owner', '-C', dir);
}

export async function createArchive(archive: string, dir: string, member: string): Promise<void> {
  await tar('-czf', archive, '-C', dir, member);
}
