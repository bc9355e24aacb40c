import { Duplex } from 'node:stream';
import type { Session } from './connection.js';

/** A program's input and output as one stream, which closes like a socket when the output ends. */
export function sessionStream(session: Omit<Session, 'stderr'>): Duplex {
  const { stdin, stdout } = session;
  const stream = new Duplex({
    read: () => void stdout.resume(),
    write: (chunk: Buffer, _encoding, done) => void stdin.write(chunk, () => done()),
    final(done) {
      stdin.end();
      done();
    },
    destroy(error, done) {
      session.close();
      done(error);
    },
  });
  stdout.on('data', (chunk) => stream.push(chunk) || stdout.pause());
  const end = (): boolean => stream.push(null);
  if (stdout.readableEnded) end();
  stdout.once('end', end).once('close', end);
  return stream.once('end', () => stream.destroy());
}
