import { posix } from 'node:path';
import { sh } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import type { Plain, PlainRecord } from '../../../values/plain.js';
import { words } from '../../support/system-tools.js';
import { LIST_UUIDS, parseMountTable, parseUsage, parseUuids, unescapeOctal, usageCommand } from '../mounts.js';
import type { Survey } from '../survey.js';

const BLOCK = '/sys/block';
const DISK_ATTRIBUTES = `size removable queue/rotational queue/scheduler queue/logical_block_size queue/discard_granularity
  device/vendor device/model device/serial device/sas_address device/sas_device_handle dm/name */start *[0-9]/size`;
const LINK_FOLDERS = { ids: 'by-id', uuids: 'by-uuid', labels: 'by-label' };
const LVM_OPTIONS = sh`--noheadings --nosuffix --units g --separator , -o`;

export const storageQuestions = {
  files: ['/proc/self/mountinfo', ...words(DISK_ATTRIBUTES).map((name) => `${BLOCK}/*/${name}`)],
  paths: [`${BLOCK}/*/slaves/*`],
  links: Object.values(LINK_FOLDERS).map((folder) => `/dev/disk/${folder}/*`),
  commands: {
    mounts: sh`mounts=$(grep -E '^(/|[^ ]*:/)' /proc/mounts); printf '%s\\n' "$mounts"`,
    usage: sh`set --
while read -r _ point _; do
  case $point in *\\\\*) point=$(printf %s "$point" | sed 's/\\\\040/ /g') ;; esac
  set -- "$@" "$point"
done <<END
$mounts
END
${usageCommand(sh`"$@"`)}`,
    uuids: LIST_UUIDS,
    lvm: sh`if command -v vgs >/dev/null && [ "$(id -u)" = 0 ]; then
  limited vgs ${LVM_OPTIONS} vg_name,vg_size,vg_free,lv_count,pv_count; echo ==
  limited lvs ${LVM_OPTIONS} lv_name,lv_size,vg_name; echo ==
  limited pvs ${LVM_OPTIONS} pv_name,pv_size,pv_free,vg_name
fi 9>&-`,
  },
};

export function storageFacts(survey: Survey): PlainRecord {
  const links = deviceLinks(survey);
  const disks = survey.namesIn(BLOCK).map((name) => [name, diskFacts(survey, name, links)] as const);
  return {
    devices: Object.fromEntries(disks),
    device_links: links,
    lvm: lvmFacts(survey.output('lvm')),
    mounts: mountList(survey),
  };
}

type DeviceLinks = Record<'ids' | 'uuids' | 'labels' | 'masters', Record<string, string[]>>;

function deviceLinks(survey: Survey): DeviceLinks {
  const links: DeviceLinks = { ids: {}, uuids: {}, labels: {}, masters: {} };
  for (const kind of ['ids', 'uuids', 'labels'] as const) {
    for (const [path, target] of survey.links) {
      if (posix.dirname(path) !== `/dev/disk/${LINK_FOLDERS[kind]}`) continue;
      (links[kind][posix.basename(target)] ??= []).push(posix.basename(path));
    }
  }
  for (const master of survey.namesIn(BLOCK)) {
    for (const slave of survey.namesIn(`${BLOCK}/${master}/slaves`)) (links.masters[slave] ??= []).push(master);
  }
  return links;
}

function diskFacts(survey: Survey, disk: string, links: DeviceLinks): PlainRecord {
  const read = (name: string): string | null => survey.file(`${BLOCK}/${disk}/${name}`) ?? null;
  const common = (name: string, sizeFile: string): PlainRecord => ({
    links: Object.fromEntries(Object.entries(links).map(([kind, byDevice]) => [kind, byDevice[name] ?? []])),
    sectors: read(sizeFile),
    size: humanSize(Number(read(sizeFile)) * 512),
    holders: (links.masters[name] ?? []).map((master) => survey.file(`${BLOCK}/${master}/dm/name`) ?? master),
  });
  const partition = (name: string): PlainRecord => ({
    ...common(name, `${name}/size`),
    start: read(`${name}/start`),
    sectorsize: 512,
    uuid: links.uuids[name]?.[0] ?? null,
  });
  const partitions = survey.namesIn(`${BLOCK}/${disk}`).filter((name) => read(`${name}/start`) !== null);
  return {
    ...common(disk, 'size'),
    virtual: 1,
    vendor: read('device/vendor'),
    model: read('device/model'),
    serial: read('device/serial') ?? undefined,
    sas_address: read('device/sas_address'),
    sas_device_handle: read('device/sas_device_handle'),
    removable: read('removable'),
    support_discard: read('queue/discard_granularity'),
    partitions: Object.fromEntries(partitions.map((name) => [name, partition(name)])),
    rotational: read('queue/rotational'),
    scheduler_mode: /\[(.*)\]/.exec(read('queue/scheduler') ?? '')?.[1] ?? '',
    sectorsize: read('queue/logical_block_size'),
    host: '',
  };
}

function humanSize(bytes: number): string {
  const units = ['Bytes', 'KB', 'MB', 'GB', 'TB', 'PB', 'EB'];
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => bytes >= 1024 ** index),
  );
  return `${(bytes / 1024 ** power).toFixed(2)} ${units[power]}`;
}

function lvmFacts(output: string): Plain {
  if (output === '') return 'N/A';
  const [groups, volumes, physical] = output.split('==\n');
  const table = (text = '', ...columns: string[]): PlainRecord => {
    const rows = nonEmptyLines(text).map((line) => line.trim().split(','));
    return Object.fromEntries(
      rows.map(([name, ...cells]) => [
        name!,
        Object.fromEntries(columns.map((column, index) => [column, cells[index]])),
      ]),
    );
  };
  return {
    lvs: table(volumes, 'size_g', 'vg'),
    vgs: table(groups, 'size_g', 'free_g', 'num_lvs', 'num_pvs'),
    pvs: table(physical, 'size_g', 'free_g', 'vg'),
  };
}

function mountList(survey: Survey): PlainRecord[] {
  const [usage, uuids] = [parseUsage(survey.output('usage')), parseUuids(survey.output('uuids'))];
  // A bind mount shows a folder of a file system rather than its root.
  const mountInfo = nonEmptyLines(survey.file('/proc/self/mountinfo') ?? '').map(words);
  const bound = new Set(
    mountInfo.filter((fields) => fields[3] !== '/').map((fields) => unescapeOctal(fields[4] ?? '')),
  );
  return parseMountTable(survey.output('mounts')).map(({ fields }) => ({
    ...fields,
    options: bound.has(fields.mount) ? `${fields.options},bind` : fields.options,
    ...usage.get(fields.mount),
    uuid: uuids.get(fields.device) ?? 'N/A',
  }));
}
