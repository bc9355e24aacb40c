import { dirname } from 'node:path';
import type { SourcePosition } from '../core/source.js';
import type { PlaySettings } from './tree.js';

/** The settings that hold between plays, where a playbook is imported. */
export function bareSettings(position: SourcePosition): PlaySettings {
  return {
    name: '',
    hosts: [],
    position,
    directory: dirname(position.file),
    vars: new Map(),
    varsFiles: [],
    prompts: [],
    strategy: undefined,
    serial: undefined,
    order: undefined,
    maxFailPercentage: undefined,
    forceHandlers: undefined,
    gatherFacts: undefined,
    needs: undefined,
  };
}
