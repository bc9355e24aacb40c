import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { FrameReader } from '../../src/transport/shell/frame-reader.js';

describe('FrameReader', () => {
  it('finds the same frames however the bytes are cut', async () => {
    const frames = fc.array(fc.string({ unit: fc.constantFrom('<', '<<', '<en', 'x', '\n') }));
    const property = fc.asyncProperty(frames, fc.integer({ min: 1, max: 9 }), async (texts, size) => {
      const chunks = `${texts.map((text) => `${text}<end>`).join('')}rest`.match(new RegExp(`[^]{1,${size}}`, 'g'));
      const reader = new FrameReader(Readable.from(chunks.map((chunk) => Buffer.from(chunk))));
      for (const text of texts) assert.equal(String(await reader.until('<end>')), text);
      assert.equal(await reader.until('<end>'), undefined);
      assert.equal(String(reader.pending), 'rest');
    });
    await fc.assert(property, { seed: 1 });
  });
});
