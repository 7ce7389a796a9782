import { expect, test } from 'vitest';
import { attribute, type Circumstances, type FileChange, type WorkMemory } from '../../src/core/work/attribution.ts';

const AT_REST: Circumstances = { spans: [], previousAt: 0, now: 1000, mayHaveWorked: false };
const START: WorkMemory = { tree: 'start', progress: 0, seen: [], byproducts: [], suspects: [] };

/** The files that count as changed after each of three changes to one file. */
function changedThrice(change: Partial<FileChange>) {
  let memory = START;
  return [1, 2, 3].map((round) => {
    const changes = [
      { path: '', before: `${round - 1}`, after: `${round}`, appended: true, tracked: false, at: 500, ...change },
    ];
    const result = attribute(memory, { at: 900, tree: `${round}`, changes }, AT_REST);
    memory = result.memory;
    return result.changed.length;
  });
}

test.each([
  [{ path: '/p/build.log' }, [0, 0, 0]],
  [{ path: '/p/server.txt', heldOpen: true }, [0, 0, 0]],
  [{ path: '/p/server.txt' }, [1, 0, 0]],
  [{ path: '/p/server.txt', tracked: true }, [1, 1, 1]],
  [{ path: '/p/new.js' }, [1, 1, 1]],
])('what others append to %j changes the work %j', (change, counts) => {
  expect(changedThrice(change)).toEqual(counts);
});

test('a change while kickmux was down is not that of an agent that was done', () => {
  const { changed, byAgent } = attribute(START, { at: 0, tree: 'other', changes: undefined }, AT_REST);
  expect([changed.length, byAgent]).toEqual([1, false]);
});
