export function compareVersions(left: string, right: string): number {
  return left.localeCompare(right, 'en', { numeric: true });
}

export function isOlder(version: string, than: string): boolean {
  return compareVersions(version, than) < 0;
}

export function newest(versions: readonly (string | undefined)[]): string | undefined {
  return versions
    .filter((version) => version !== undefined)
    .sort(compareVersions)
    .at(-1);
}

/** `1.34` of `1.34.3`. */
export function minorRelease(version: string): string {
  return version.split('.', 2).join('.');
}
