import type { PlainRecord } from '../../../values/plain.js';
import { words } from '../../support/system-tools.js';
import type { Collector } from '../collector.js';
import type { Survey } from '../survey.js';
import { storageFacts, storageQuestions } from './storage.js';

export const DMI = '/sys/devices/virtual/dmi/id';
const DMI_FACTS = words(`bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor
  board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial
  product_uuid product_version`);
/** SMBIOS chassis types, by number. */
const FORM_FACTORS = `Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,\
Notebook,Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,\
Expansion Chassis,Sub Chassis,Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,\
Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,\
IoT Gateway,Embedded PC,Mini PC,Stick PC`.split(',');

export const hardware: Collector = {
  ...storageQuestions,
  names: ['hardware', 'processor', 'processor_cores', 'processor_count', 'mounts', 'devices'],
  linuxOnly: true,
  needs: ['platform'],
  files: [
    ...storageQuestions.files,
    ...['cpuinfo', 'meminfo', 'uptime', 'self/status'].map((name) => `/proc/${name}`),
    ...[...DMI_FACTS, 'chassis_type', 'sys_vendor'].map((name) => `${DMI}/${name}`),
  ],
  collect(survey) {
    const dmi = (name: string): string => survey.file(`${DMI}/${name}`) ?? 'NA';
    return {
      ...processorFacts(survey),
      ...memoryFacts(survey.file('/proc/meminfo') ?? ''),
      ...Object.fromEntries(DMI_FACTS.map((name) => [name, dmi(name)])),
      form_factor: FORM_FACTORS[Number(dmi('chassis_type'))] ?? 'NA',
      system_vendor: dmi('sys_vendor'),
      uptime_seconds: Math.floor(Number.parseFloat(survey.file('/proc/uptime') ?? '0')),
      ...storageFacts(survey),
    };
  },
};

function processorFacts(survey: Survey): PlainRecord {
  const entries = [...(survey.file('/proc/cpuinfo') ?? '').matchAll(/^(.+?)\s*: *(.*)$/gm)];
  const values = (...keys: string[]): string[] =>
    entries.filter(([, key]) => keys.includes(key!)).map((entry) => entry[2]!.trim());
  const logical = values('processor').length;
  // ARM lists neither sockets nor cores, and each processor then counts as a socket.
  const sockets = new Set(values('physical id')).size || logical;
  const cores = Number(values('cpu cores')[0] ?? 1);
  const threads = Math.max(1, Math.floor(Number(values('siblings')[0] ?? cores) / cores));
  const allowed = /^Cpus_allowed_list:\s*(.*)/m.exec(survey.file('/proc/self/status') ?? '')?.[1];
  const ranges = allowed?.split(',').map((range) => range.split('-').map(Number));
  const usable = ranges?.reduce((count, [first = 0, last = first]) => count + last - first + 1, 0);
  return {
    processor: values('processor', 'vendor_id', 'model name', 'Processor', 'cpu'),
    processor_count: sockets,
    processor_cores: cores,
    processor_threads_per_core: threads,
    processor_vcpus: sockets * cores * threads,
    processor_nproc: Math.min(usable ?? logical, logical),
  };
}

function memoryFacts(meminfo: string): PlainRecord {
  const megabytes = (name: string): number =>
    Math.floor(Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(meminfo)?.[1] ?? 0) / 1024);
  const [total, free] = [megabytes('MemTotal'), megabytes('MemFree')];
  const [swapTotal, swapFree] = [megabytes('SwapTotal'), megabytes('SwapFree')];
  const reclaimable = free + megabytes('Cached') + megabytes('Buffers');
  return {
    memtotal_mb: total,
    memfree_mb: free,
    swaptotal_mb: swapTotal,
    swapfree_mb: swapFree,
    memory_mb: {
      real: { total, used: total - free, free },
      nocache: { free: reclaimable, used: total - reclaimable },
      swap: { total: swapTotal, free: swapFree, used: swapTotal - swapFree, cached: megabytes('SwapCached') },
    },
  };
}
