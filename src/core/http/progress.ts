import type { ActivitySink } from '../events.js';

export interface Transfer {
  readonly name: string;
  readonly total?: number | undefined;
  readonly emit?: ActivitySink | undefined;
  /** Bytes that an earlier attempt moved. */
  readonly offset?: number;
}

const reportIntervalMs = 200;

/** Passes chunks on, with a transfer event now and then and one at the end. */
export async function* withProgress(chunks: AsyncIterable<Buffer>, transfer: Transfer): AsyncGenerator<Buffer> {
  const { name, total, emit } = transfer;
  let bytes = transfer.offset ?? 0;
  let reportedAt = 0;
  for await (const chunk of chunks) {
    if (Date.now() - reportedAt >= reportIntervalMs) {
      emit?.({ type: 'transfer', name, bytes, total });
      reportedAt = Date.now();
    }
    bytes += chunk.length;
    yield chunk;
  }
  emit?.({ type: 'transfer', name, bytes, total: total ?? bytes });
}
