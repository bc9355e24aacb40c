import { ansibleFilters } from './filters/ansible/index.js';
import { jinjaFilters } from './filters/jinja/index.js';
import { ansibleLookups } from './lookups/index.js';
import type { TemplatePlugins } from './plugins.js';
import { ansibleTests } from './tests/ansible/index.js';
import { jinjaTests } from './tests/jinja.js';

export function builtinPlugins(): TemplatePlugins {
  return {
    filters: new Map(Object.entries({ ...jinjaFilters, ...ansibleFilters })),
    tests: new Map(Object.entries({ ...jinjaTests, ...ansibleTests })),
    lookups: new Map(Object.entries(ansibleLookups)),
  };
}
