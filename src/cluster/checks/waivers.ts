import { finding } from '../../core/findings.js';
import { nearestName } from '../../core/nearest.js';
import type { ClusterSpec } from '../spec/spec.js';
import { VARIABLE_TABLE } from '../spec/support/table.js';
import type { Check } from './check.js';

/** A name that is near no known one passes: it may be the code of a check of the user's own. */
const MOST_EDITS = 2;

export const waiverSpelling: Check<{ readonly spec: ClusterSpec }> = {
  name: 'waiver-spelling',
  async run({ spec }) {
    const waivers = spec.settings.tsprov_waive;
    if (waivers.length === 0) return [];
    const { CODES_BY_AREA } = await import('../../core/codes/index.js');
    const known = [...Object.values(CODES_BY_AREA).flatMap(Object.keys), ...VARIABLE_TABLE.keys()];
    return waivers.flatMap((waiver) => {
      const meant = known.includes(waiver) ? undefined : nearestName(waiver, known, MOST_EDITS);
      if (!meant) return [];
      return finding({
        code: 'waiver-unknown',
        severity: 'warning',
        message: `tsprov_waive names ${waiver}, which is no code and no variable`,
        fix: `Did you mean ${meant}?`,
        source: spec.source('tsprov_waive'),
      });
    });
  },
};
