import type { Versions, VersionVariable } from './table.js';

export function tagOf(image: string): string | undefined {
  return /:(\w[\w.-]*)(?:@|$)/.exec(image.replace(/@.*/, ''))?.[1];
}

/** Without the `v`, and without what a packager has added. */
export function versionOfTag(tag: string | undefined): string | undefined {
  return /^v?(\d+\.\d+\.\d+(?:-(?:alpha|beta|rc|pre)[\d.]*)?)/.exec(tag ?? '')?.[1];
}

/** Without those that were not found. */
export function known(versions: Partial<Record<VersionVariable, string | undefined>>): Versions {
  return Object.fromEntries(Object.entries(versions).filter(([, version]) => version));
}
