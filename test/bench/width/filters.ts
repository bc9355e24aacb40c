// An expression for each filter, by family. A filter of one small value is mapped over many.
import { numbered } from './modules.js';

const ITEMS = 200;

export function filterData(scale: number, certificate: string): object {
  const many = <T>(make: (index: number) => T): T[] => numbered(ITEMS * scale, make);
  // Out of order, and with repeats.
  const mixed = (index: number): number => (index * 7919) % (0.75 * ITEMS * scale);
  const address = (index: number): string => `10.${index >> 8}.${index & 255}`;
  const records = many((id) => ({ id, name: `name${id}`, team: `team${id % 20}`, tags: ['a', `t${id}`] }));
  return {
    records,
    certificates: numbered(2 * scale, () => certificate),
    few: numbered(2 * scale, (index) => `secret${index}`),
    numbers: many(mixed),
    words: many((index) => `word${mixed(index)}`),
    others: many((index) => `word${2 * index}`),
    pairs: many((index) => [`key${index}`, index]),
    table: Object.fromEntries(many((index) => [`key${index}`, { port: index }])),
    flat: Object.fromEntries(many((index) => [`key${index}`, `value ${index}`])),
    text: many((index) => `Line ${index} has <b>some</b> words & see https://example.org/${index}`).join('\n'),
    paths: many((index) => `/srv/d${index % 9}/../f${index}.conf`),
    addresses: many((index) => `${address(index)}.5`),
    networks: many((index) => `${address(index)}.0/24`),
    addresses6: many((index) => `2001:db8::${index.toString(16)}`),
    macs: many((index) => `52:54:00:00:${index.toString(16).padStart(4, '0').replace(/../, '$&:')}`),
    versions: many((index) => `1.${mixed(index)}.${index % 7}`),
    durations: many((index) => `${index}h 30m`),
    json_text: ` ${JSON.stringify(records)}`,
    yaml_text: many((index) => `key${index}: { port: ${index}, tags: [a, b] }`).join('\n'),
    csv_text: `id,name\n${many((index) => `${index},name${index}`).join('\n')}`,
    ini_text: many((index) => `[s${index}]\nport = ${index}`).join('\n'),
  };
}

const words = (names: string): string[] => names.split(' ');

/** `calls` are a filter's name, or its name and arguments. */
function applying(input: string, ...calls: string[]): [string, string][] {
  return calls.map((call) => [/^[\w.]+/.exec(call)![0], `${input} | ${call}`]);
}

function mapping(input: string, ...calls: string[]): [string, string][] {
  return calls.map((call) => {
    const [, name, rest] = /^([\w.]+)(?:\((.*)\))?$/.exec(call)!;
    return [name!, `${input} | map('${name}'${rest ? `, ${rest}` : ''}) | list`];
  });
}

const general = (...calls: string[]): string[] => calls.map((call) => `community.general.${call}`);
const utils = (...calls: string[]): string[] => calls.map((call) => `ansible.utils.${call}`);

export const FILTER_CASES: Record<string, [filter: string, expression: string][]> = {
  numbers: [
    ...mapping('numbers', ...words('abs float int round filesizeformat human_readable pow(2) root bool string')),
    ...mapping('numbers | select', 'log', 'random'),
    ...mapping("numbers | map('string')", 'human_to_bytes'),
    ...applying('numbers', 'sum', 'min', 'max'),
  ],
  lists: [
    ...applying('words', ...words('sort first last length list join shuffle'), 'reverse | list', 'batch(3) | list'),
    ...applying(
      'words',
      'slice(3) | list',
      'zip(others) | list',
      'zip_longest(others) | list',
      'product([1, 2]) | list',
    ),
    ...applying('words', 'permutations(1) | list', 'combinations(1) | list'),
    ...applying('words', "select('search', '1') | list", "reject('eq', 'word1') | list"),
    ...applying('records', "map(attribute='name') | list", "selectattr('id', 'odd') | list", "groupby('team')"),
    ...applying('records', "rejectattr('id', 'odd') | list", "subelements('tags')"),
    ...applying('pairs', 'flatten'),
    ...mapping('words', 'default(1)', 'mandatory', 'ternary(1, 2)', 'type_debug'),
    ['attr', "words | map('attr', 'upper') | list | length"],
  ],
  sets: [
    ...applying(
      'words',
      'unique',
      ...words('union intersect difference symmetric_difference').map((n) => `${n}(others)`),
    ),
    ...applying(
      'words',
      ...general(...words('union intersect difference symmetric_difference').map((n) => `lists_${n}(others)`)),
    ),
  ],
  dicts: [
    ...applying('table', 'combine(table, recursive=true)', 'dict2items', 'dictsort', 'items | list'),
    ...applying('records', "items2dict(key_name='name', value_name='id')", "rekey_on_member('name')"),
    ...mapping('table', 'extract(table)'),
  ],
  text: [
    ...applying(
      'text',
      ...words('capitalize center lower upper title trim indent truncate wordcount wordwrap(30) split'),
    ),
    ...applying('text', ...words('comment quote escape forceescape safe striptags urlize urlencode urldecode')),
    ...applying('text', "replace('words', 'terms')", 'regex_escape', "regex_findall('[0-9]+')"),
    ...applying('text', "regex_replace('[0-9]+', 'N')", "regex_search('absent|[0-9]+$')"),
    ...applying('flat', 'xmlattr'),
    ...mapping("words | map('replace', 'word', '%s')", 'format(1)'),
    ...mapping('paths', 'urlsplit'),
  ],
  paths: [
    ...mapping('paths', ...words('basename dirname expanduser expandvars normpath realpath splitext fileglob')),
    ...mapping('paths', "relpath('/srv')", 'win_basename', 'win_dirname', 'win_splitdrive'),
    ...applying('paths', 'commonpath'),
    ...applying('words', 'path_join'),
  ],
  formats: [
    ...applying('records', ...words('to_json to_nice_json tojson to_yaml to_nice_yaml pprint')),
    ...applying('json_text', 'from_json'),
    ...applying('yaml_text', 'from_yaml', 'from_yaml_all | list'),
    ...applying('csv_text', ...general('from_csv')),
    ...applying('ini_text', ...general('from_ini')),
    ...applying('table', ...general('to_ini')),
    ...mapping("words | map('replace', 'word', '%Y-%m-%d ')", 'strftime(86400)'),
    ...mapping("words | map('regex_replace', '.+', '2024-02-03 04:05:06')", 'to_datetime'),
  ],
  hashes: [
    ...applying('text', 'b64encode'),
    ...applying('text | b64encode', 'b64decode'),
    ...mapping('words', 'checksum', "hash('sha256')", 'md5', 'sha1', 'to_uuid', ...general('crc32')),
    ...mapping('few', "password_hash('sha512', 'saltsalt', rounds=5000)", "vault('password')"),
    ...mapping("few | map('vault', 'password')", "unvault('password')"),
    ...mapping('certificates', 'community.crypto.x509_certificate_info'),
  ],
  network: [
    ...mapping('addresses', ...utils('ipaddr', 'ipv4', 'ipwrap', 'ipmath(5)', 'ip4_hex')),
    ...mapping('addresses6', ...utils('ipv6', "ipv6form('expand')", 'ipcut(16)')),
    ...mapping('networks', ...utils('ipsubnet(26, 1)', 'nthhost(5)', 'next_nth_usable(5)')),
    ...mapping('networks', ...utils("network_in_network('10.0.1.5')", "network_in_usable('10.0.1.5')")),
    ...mapping("networks | map('replace', '.0/', '.9/')", ...utils('previous_nth_usable(5)')),
    ...mapping("networks | map('replace', '/24', '/29')", ...utils('usable_range')),
    ...mapping("addresses6 | map('regex_replace', '::(.*)', ':\\\\1::/64')", ...utils("slaac('52:54:00:00:00:01')")),
    ...mapping('macs', ...utils("hwaddr('cisco')", "macaddr('linux')")),
    ...applying('networks', ...utils('cidr_merge')),
    ...applying('addresses', ...utils("reduce_on_network('10.0.0.0/16')")),
  ],
  community: [
    ...applying('records', ...general('json_query("[?id > `5`].name")', "groupby_as_dict('name')")),
    ...applying('records', ...general("keep_keys(target=['id'])", "remove_keys(target=['id'])")),
    ...applying(
      'records',
      ...general("replace_keys(target=[dict(before='id', after='n')])", "lists_mergeby(records, 'name')"),
    ),
    ...applying('records', ...utils('to_paths', "index_of('eq', 'team3', 'team')")),
    ...applying('text', ...utils("fact_diff(text | replace('7 has', '7 had'))"), ...general('unicode_normalize')),
    ...applying('numbers', ...general('accumulate | list', 'counter')),
    ...applying('pairs', ...general('dict')),
    ...applying('versions', ...general('version_sort')),
    ...mapping('records', ...utils("get_path('tags[1]')")),
    ...mapping('words', ...general("dict_kv('key')")),
    ...mapping("macs | map('truncate', 8, true, '', 0)", ...general('random_mac')),
    ...mapping(
      'durations',
      ...general(
        ...words('milliseconds seconds minutes hours days weeks months years time_unit').map((n) => `to_${n}`),
      ),
    ),
  ],
};
