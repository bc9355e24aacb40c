import type { Filter } from '../../plugins.js';
import { inCollection } from './arguments.js';
import { collectionFilters } from './community/collections.js';
import { durationFilters } from './community/durations.js';
import { formatFilters } from './community/formats.js';
import { jsonQuery } from './community/json-query.js';
import { structureFilters } from './community/structure.js';
import { passwordHash } from './crypt/password-hash.js';
import { dictFilters } from './dicts.js';
import { encodingFilters } from './encoding.js';
import { generalFilters } from './general.js';
import { listFilters } from './lists.js';
import { ipaddrFilters } from './network/ipaddr.js';
import { notationFilters } from './network/notation.js';
import { subnetFilters } from './network/subnets.js';
import { numberFilters } from './numbers.js';
import { pathFilters } from './paths.js';
import { regexFilters } from './regex.js';
import { serializationFilters } from './serialization.js';
import { setFilters } from './sets.js';
import { textFilters } from './text.js';
import { urlFilters } from './url.js';
import { certificateInfo } from './x509/certificate-info.js';

export const ansibleFilters: Record<string, Filter> = {
  ...dictFilters,
  ...encodingFilters,
  ...generalFilters,
  ...listFilters,
  ...numberFilters,
  ...pathFilters,
  ...regexFilters,
  ...serializationFilters,
  ...setFilters,
  ...textFilters,
  ...urlFilters,
  password_hash: passwordHash,
  ...inCollection({ ...ipaddrFilters, ...subnetFilters, ...notationFilters }, 'ansible.utils', 'ansible.netcommon'),
  ...inCollection(structureFilters, 'ansible.utils'),
  ...inCollection(
    { ...collectionFilters, ...durationFilters, ...formatFilters, json_query: jsonQuery },
    'community.general',
  ),
  ...inCollection({ x509_certificate_info: certificateInfo }, 'community.crypto'),
};
