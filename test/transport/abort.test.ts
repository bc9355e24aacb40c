import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { untilAborted } from '../../src/transport/abort.js';

describe('many waits on one signal', () => {
  it('are all ended by it, also after others have left', async () => {
    const controller = new AbortController();
    await untilAborted(Promise.resolve(), controller.signal);
    const waits = Array.from({ length: 50 }, () => untilAborted(new Promise(() => {}), controller.signal));
    await untilAborted(Promise.resolve(), controller.signal);
    assert.equal(getEventListeners(controller.signal, 'abort').length, 1);
    controller.abort('stop');
    assert.deepEqual(await Promise.allSettled(waits), Array(50).fill({ status: 'rejected', reason: 'stop' }));
  });

  it('leave no listener behind', async () => {
    const { signal } = new AbortController();
    await Promise.allSettled([
      untilAborted(Promise.resolve(), signal),
      untilAborted(Promise.reject(new Error()), signal),
    ]);
    assert.deepEqual(getEventListeners(signal, 'abort'), []);
  });
});
