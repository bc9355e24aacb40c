// Reads single fields of the protocol buffers in etcd's database, with no schema.

const [VARINT, LENGTH_DELIMITED] = [0, 2];

type Field = readonly [number: number, value: Buffer | number];

/** etcd and Kubernetes use only these two wire types in the messages that are read. */
function* fieldsOf(message: Buffer): Generator<Field> {
  let at = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = message.readUInt8(at++);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  while (at < message.length) {
    const tag = varint();
    if (tag % 8 !== VARINT && tag % 8 !== LENGTH_DELIMITED) throw new RangeError('a record has an unknown wire type');
    const value = varint();
    yield [Math.floor(tag / 8), tag % 8 === VARINT ? value : message.subarray(at, (at += value))];
  }
}

function firstOf(message: Buffer | undefined, wanted: number): Buffer | number | undefined {
  for (const [number, value] of message ? fieldsOf(message) : []) if (number === wanted) return value;
  return undefined;
}

/** The message or text at the end of a path of field numbers. */
export function bytesAt(message: Buffer | undefined, ...path: readonly number[]): Buffer | undefined {
  return path.reduce((outer, number) => {
    const value = firstOf(outer, number);
    return typeof value === 'number' ? undefined : value;
  }, message);
}

export function numberAt(message: Buffer | undefined, number: number): number | undefined {
  const value = firstOf(message, number);
  return typeof value === 'number' ? value : undefined;
}
