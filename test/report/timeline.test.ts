import assert from 'node:assert/strict';
import { Timeline } from '../../src/report/run/timeline.js';

/** Lines of `TIME play-start PLAY`, `TIME task-start PLAY TASK HOST`, `TIME waiting WHAT` and the like. */
function timelineOf(script: string): Timeline {
  const timeline = new Timeline();
  for (const line of script.trim().split(/\s*[;\n]\s*/)) {
    const [time, type, play, name = '', host] = line.split(' ');
    const task = { id: name.charCodeAt(0), name, play };
    timeline.record({
      type,
      elapsedMs: Number(time),
      play,
      pending: play,
      bytes: Number(play),
      total: 9,
      task,
      host,
      status: 'ok',
    });
  }
  return timeline;
}

const describeSpan = ({ name, host, startMs, endMs }) => `${name}${host ? `@${host}` : ''} ${startMs}-${endMs}`;

describe('the critical path', () => {
  const cases = {
    'takes the slowest host of each task': [
      `1 play-start P; 1 task-start P a h1; 1 task-start P a h2; 3 task-end P a h1; 5 task-end P a h2
       5 task-start P b h1; 5 task-start P b h2; 6 task-end P b h2; 9 task-end P b h1; 9 play-end P; 10 end`,
      ['read the inventory 0-1', 'a@h2 1-5', 'b@h1 5-9', 'finish 9-10'],
    ],
    'leaves out an overlapping play that held nothing up': [
      `0 play-start P; 0 play-start Q; 0 task-start P a h1; 0 task-start Q x h1; 4 task-end P a h1; 4 task-end Q x h1
       4 play-end Q; 4 task-start P b h1; 8 task-end P b h1; 8 play-end P
       8 play-start R; 8 task-start R c h1; 9 task-end R c h1; 9 play-end R; 9 end`,
      ['read the inventory 0-0', 'a@h1 0-4', 'b@h1 4-8', 'c@h1 8-9', 'finish 9-9'],
    ],
    "has the controller's waits": [
      '1 waiting SSH; 7 play-start P; 7 play-end P; 7 waiting checks; 9 end',
      ['read the inventory 0-1', 'wait for SSH 1-7', 'wait for checks 7-9'],
    ],
    'tells a download from the wait around it': [
      '1 waiting SSH; 2 transfer 0; 3 transfer 4; 5 transfer 9; 8 end',
      ['read the inventory 0-1', 'wait for SSH 1-2', 'transfer files 2-5', 'wait for SSH 5-8'],
    ],
    'ends with the task that was interrupted': [
      '0 play-start P; 0 task-start P a h1; 2 task-end P a h1; 2 task-start P b h1; 6 end',
      ['read the inventory 0-0', 'a@h1 0-2', 'b@h1 2-6'],
    ],
  };
  for (const [name, [script, expected]] of Object.entries(cases)) {
    it(name, () => assert.deepEqual(timelineOf(script).criticalPath().map(describeSpan), expected));
  }

  it('comes with the slowest steps, each once', () => {
    const slowest = timelineOf(Object.values(cases)[0][0]).slowestSteps();
    assert.deepEqual(slowest.map(describeSpan), ['a@h2 1-5', 'b@h1 5-9', 'read the inventory 0-1', 'finish 9-10']);
  });
});
