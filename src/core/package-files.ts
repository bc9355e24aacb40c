import { fileURLToPath } from 'node:url';

/** The path of a file that ships in the package, such as `playbooks/cluster.yml`. */
export function packageFile(relativePath: string): string {
  return fileURLToPath(new URL(`../../${relativePath}`, import.meta.url));
}
