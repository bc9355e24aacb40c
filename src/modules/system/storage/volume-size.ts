// The `size` of lvol, in extents. LVM is only ever given the number that was checked here.
import { ModuleFailure } from '../../../engine/module.js';

export interface Size {
  readonly sign: '' | '+' | '-';
  readonly amount: number;
  /** Bytes, or what a percentage is of. */
  readonly unit: number | 'VG' | 'PVS' | 'FREE' | 'ORIGIN';
}

/** All in extents but the first. */
export interface Room {
  readonly extentBytes: number;
  readonly VG: number;
  readonly PVS: number;
  readonly FREE: number;
  readonly ORIGIN?: number | undefined;
}

export function parseSize(text: string): Size {
  const [, sign, amount, letter = 'm', whole] =
    /^([-+]?)(\d+(?:\.\d+)?)(?:([bskmgtpe])|%(VG|PVS|FREE|ORIGIN))?$/i.exec(text) ?? [];
  if (amount === undefined || (whole && (Number(amount) > 100 || amount.includes('.'))))
    throw new ModuleFailure(`Bad size specification of '${text}': write it like 512, 10g, +1g or 100%FREE`);
  const bytes = /s/i.test(letter) ? 512 : 1024 ** 'bkmgtpe'.indexOf(letter.toLowerCase());
  return { sign: sign as Size['sign'], amount: Number(amount), unit: (whole?.toUpperCase() as Size['unit']) ?? bytes };
}

/** The extents that a volume which has `current` is to have. */
export function wantedExtents({ sign, amount, unit }: Size, current: number, room: Room): number {
  if (typeof unit === 'number') {
    const extents = (amount * unit) / room.extentBytes;
    return sign === '-' ? current - Math.floor(extents) : Math.ceil(extents) + (sign ? current : 0);
  }
  const whole = room[unit];
  if (whole === undefined) throw new ModuleFailure('Percentage of ORIGIN supported only for snapshot volumes');
  const share = Math.floor((whole * amount) / 100);
  if (sign) return current + (sign === '+' ? Math.min(share, room.FREE) : -share);
  // The volume itself took what was free, so that share is no reason to shrink it.
  if (unit === 'FREE') return Math.max(share, current);
  // As for LVM, a share is an upper limit.
  return Math.min(share, current + room.FREE);
}

export interface Permissions {
  readonly shrink: boolean;
  readonly force: boolean;
}

/** Undefined if the volume stays as it is. */
export function resizeTo(
  name: string,
  current: number,
  wanted: number,
  { shrink, force }: Permissions,
): number | undefined {
  if (wanted > current) return wanted;
  if (wanted === current || !shrink) return undefined;
  if (wanted < 1) throw new ModuleFailure(`Sorry, no shrinking of ${name} to 0 permitted.`);
  if (!force) throw new ModuleFailure(`Sorry, no shrinking of ${name} without force=true.`);
  return wanted;
}
