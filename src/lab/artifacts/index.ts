import type { LabContext } from '../options.js';
import type { Route } from '../route.js';
import { artifactsFromPackages } from './from-packages.js';
import { artifactsFromPublishers } from './from-publishers.js';
import type { ArtifactRequest, LabArtifacts } from './request.js';

export { testImage } from './kubernetes.js';
export type { ArtifactRequest, LabArtifacts };

/** Fetches or assembles what a cluster of lab hosts is installed from, unless the cache has it. */
export function labArtifacts(route: Route, request: ArtifactRequest, context: LabContext = {}): Promise<LabArtifacts> {
  return route === 'packages' ? artifactsFromPackages(request, context) : artifactsFromPublishers(request, context);
}
