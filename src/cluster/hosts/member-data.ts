import { sh } from '../../transport/command.js';
import { readAnswer } from '../../transport/probe.js';
import { searchFor, type Question } from '../../transport/question.js';
import type { SurveyedHost } from './cluster.js';

/** Whose data a folder holds. etcd's IDs are 64 bits wide, so they stay decimal strings. */
export interface Identity {
  readonly memberId: string;
  readonly clusterId: string;
}

export type MemberData = Identity | 'unreadable' | undefined;

export const MOVE_ASIDE = "stop etcd there and move its data folder's `member` aside";

/** In the data folder, so that a rename puts it in place. */
export function restoreStagingDir(dataDir: string): string {
  return `${dataDir}/restoring`;
}

const METADATA_RECORD = 1n;
const FRAME_HEADER_BYTES = 8;

/** A pattern matches nothing in a folder that cannot be listed either, so `ls` has the last word. */
export function memberDataIn(dataDir: string): Question {
  const command = sh`for file in ${dataDir}/member/wal/*.wal; do
      head=$(od -An -v -tx1 -N 128 "$file") && echo present $head && exit
    done
    ls ${dataDir}/member/wal >/dev/null`;
  return searchFor(`etcd's data in ${dataDir}`, command);
}

export function parseMemberData(output: string): MemberData {
  if (!output.startsWith('present')) return undefined;
  return parseWalHead(Buffer.from(output.slice('present'.length).replace(/\s/g, ''), 'hex')) ?? 'unreadable';
}

export async function readMemberData({ remote, settings }: SurveyedHost): Promise<MemberData> {
  return parseMemberData(await readAnswer(remote, memberDataIn(settings.etcd_data_dir)));
}

/** The hosts with that text in their member's files, for when no member answers. A deleted key may linger there. */
export async function whoseDataHolds(hosts: readonly SurveyedHost[], text: string): Promise<string[]> {
  const found = await Promise.all(
    hosts.map(({ remote, settings: { etcd_data_dir: dataDir } }) =>
      readAnswer(remote, searchFor(`etcd's data in ${dataDir}`, sh`grep -RlF -e ${text} ${dataDir}/member`)),
    ),
  );
  return hosts.filter((_, index) => found[index] !== '').map(({ name }) => name);
}

/**
 * Every segment of the write-ahead log opens with a checksum record and then a record of the member's and the
 * cluster's ID. Reading it identifies a member that is stopped, or that cannot answer for want of quorum.
 */
export function parseWalHead(head: Buffer): Identity | undefined {
  for (let offset = 0; offset + FRAME_HEADER_BYTES <= head.length;) {
    const length = head.readUInt32LE(offset);
    const start = offset + FRAME_HEADER_BYTES;
    const record = protobufFields(head.subarray(start, start + length));
    const data = record.get(3);
    if (record.get(1) === METADATA_RECORD && data instanceof Buffer) {
      const metadata = protobufFields(data);
      const [memberId, clusterId] = [metadata.get(1), metadata.get(2)];
      if (typeof memberId !== 'bigint' || typeof clusterId !== 'bigint') return undefined;
      return { memberId: String(memberId), clusterId: String(clusterId) };
    }
    // Records are padded to eight bytes.
    offset = start + Math.ceil(length / 8) * 8;
  }
  return undefined;
}

/** The numbers and byte strings of one protobuf message, by field number. */
function protobufFields(bytes: Buffer): Map<number, bigint | Buffer> {
  const fields = new Map<number, bigint | Buffer>();
  let offset = 0;
  const varint = (): bigint => {
    let value = 0n;
    for (let shift = 0n; offset < bytes.length; shift += 7n) {
      const byte = bytes[offset++]!;
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    return value;
  };
  while (offset < bytes.length) {
    const [tag, value] = [Number(varint()), varint()];
    const isBytes = tag % 8 === 2;
    fields.set(tag >> 3, isBytes ? bytes.subarray(offset, offset + Number(value)) : value);
    if (isBytes) offset += Number(value);
  }
  return fields;
}

/** As etcdctl and etcd's log print it. */
export function formatId(id: string): string {
  return BigInt(id).toString(16);
}
