import { expectText, type Keywords } from '../../../values/callable.js';
import { iterate } from '../../../values/collections.js';
import { isTruthy } from '../../../values/compare.js';
import { PyError } from '../../../values/errors.js';
import type { Value } from '../../../values/value.js';
import { callFilter, callTest } from '../../call-plugin.js';
import type { Filter, PluginContext } from '../../plugins.js';
import { attributeGetter, type Getter } from './attributes.js';

export const selectionFilters: Readonly<Record<string, Filter>> = {
  map: {
    apply: (input, args, keywords, context) =>
      isTruthy(input) ? iterate(input).map(mapper(args, keywords, context)) : [],
  },
  select: selector({ keeps: true, byAttribute: false }),
  reject: selector({ keeps: false, byAttribute: false }),
  selectattr: selector({ keeps: true, byAttribute: true }),
  rejectattr: selector({ keeps: false, byAttribute: true }),
};

function mapper([filter, ...args]: readonly Value[], keywords: Keywords, context: PluginContext): Getter {
  if (filter !== undefined) {
    const name = expectText(filter, "the filter's name");
    return (item) => callFilter(name, item, args, keywords, context);
  }
  if (!keywords.has('attribute')) throw new PyError('TypeError', "needs a filter's name or attribute=");
  const unexpected = Array.from(keywords.keys()).find((name) => name !== 'attribute' && name !== 'default');
  if (unexpected) throw new PyError('TypeError', `got an unexpected keyword argument '${unexpected}'`);
  return attributeGetter(keywords.get('attribute')!, keywords.get('default'));
}

function selector({ keeps, byAttribute }: { keeps: boolean; byAttribute: boolean }): Filter {
  return {
    apply(input, allArgs, keywords, context) {
      if (!isTruthy(input)) return [];
      const [attribute, test, ...args] = byAttribute ? allArgs : [null, ...allArgs];
      if (attribute === undefined) throw new PyError('TypeError', "needs an attribute's name");
      const getter = attributeGetter(attribute);
      const passes = (value: Value): boolean =>
        isTruthy(
          test === undefined ? value : callTest(expectText(test, "the test's name"), value, args, keywords, context),
        );
      return iterate(input).filter((item) => passes(getter(item)) === keeps);
    },
  };
}
