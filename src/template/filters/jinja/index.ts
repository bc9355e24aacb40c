import type { Filter } from '../../plugins.js';
import { numberFilters } from './numbers.js';
import { orderingFilters } from './ordering.js';
import { selectionFilters } from './selection.js';
import { sequenceFilters } from './sequences.js';
import { textFilters } from './text.js';
import { webFilters } from './web.js';

/** Jinja's own filters, except `random`, which Ansible replaces. */
export const jinjaFilters: Readonly<Record<string, Filter>> = {
  ...numberFilters,
  ...orderingFilters,
  ...selectionFilters,
  ...sequenceFilters,
  ...textFilters,
  ...webFilters,
};
