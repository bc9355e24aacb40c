import type { Readable } from 'node:stream';

const MAXIMUM_FRAME_BYTES = 1024 ** 3;
/** V8 holds no text of twice this length, and a result has the text's lines too. */
const MAXIMUM_TEXT_BYTES = 256 * 2 ** 20;
const EMPTY = Buffer.alloc(0);

export class OutputTooLarge extends Error {
  constructor() {
    super(`the command printed more than ${MAXIMUM_TEXT_BYTES / 2 ** 20} MiB; write its output to a file instead`);
  }
}

export function textOf(frame: Buffer): string {
  if (frame.length > MAXIMUM_TEXT_BYTES) throw new OutputTooLarge();
  return frame.toString();
}

interface Wanted {
  readonly marker: Buffer;
  readonly resolve: (frame: Buffer | undefined) => void;
  readonly reject: (error: Error) => void;
}

/** Cuts a byte stream at markers, in time linear in its length. */
export class FrameReader {
  /** Searched already, and known to come before the marker. */
  private searched: Buffer[] = [];
  private searchedBytes = 0;
  private unsearched: Buffer = EMPTY;
  private wanted: Wanted | undefined;
  private ended = false;

  constructor(private readonly stream: Readable) {
    stream.on('data', this.receive).on('end', this.end).on('close', this.end);
  }

  /** What has arrived and is in no frame yet. */
  get pending(): Buffer {
    return Buffer.concat([...this.searched, this.unsearched]);
  }

  /** The bytes before `marker`, or undefined if the stream ends first. One call at a time. */
  until(marker: string): Promise<Buffer | undefined> {
    return new Promise((resolve, reject) => {
      this.wanted = { marker: Buffer.from(marker), resolve, reject };
      this.search();
    });
  }

  /** Stops reading, and gives the paused stream back with its unframed bytes. */
  detach(): Readable {
    this.stream.pause().off('data', this.receive);
    const rest = this.pending;
    if (rest.length > 0) this.stream.unshift(rest);
    return this.stream;
  }

  readonly end = (): void => {
    this.ended = true;
    this.search();
  };

  private readonly receive = (chunk: Buffer): void => {
    if (this.ended) return;
    this.unsearched = this.unsearched.length === 0 ? chunk : Buffer.concat([this.unsearched, chunk]);
    this.search();
  };

  private search(): void {
    const { wanted, unsearched } = this;
    if (!wanted) return;
    const index = unsearched.indexOf(wanted.marker);
    if (index >= 0) {
      wanted.resolve(Buffer.concat([...this.searched, unsearched.subarray(0, index)]));
      this.restart(unsearched.subarray(index + wanted.marker.length));
    } else if (this.ended) {
      this.wanted = undefined;
      wanted.resolve(undefined);
    } else if (this.searchedBytes > MAXIMUM_FRAME_BYTES) {
      this.ended = true;
      this.restart(EMPTY);
      wanted.reject(new OutputTooLarge());
    } else if (unsearched.length >= wanted.marker.length) {
      // The last bytes may be the start of the marker.
      const safe = unsearched.length - wanted.marker.length + 1;
      this.searched.push(unsearched.subarray(0, safe));
      this.searchedBytes += safe;
      this.unsearched = unsearched.subarray(safe);
    }
  }

  private restart(rest: Buffer): void {
    this.wanted = undefined;
    this.searched = [];
    this.searchedBytes = 0;
    this.unsearched = rest;
  }
}
