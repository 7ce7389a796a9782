import * as fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { claudeDialogs } from '../../src/clis/claude/dialogs.ts';
import { codexDialogs } from '../../src/clis/codex/dialogs.ts';
import { afterShowing, boundItem, type Shown } from '../../src/core/dialogs/binding.ts';
import type { Sight } from '../../src/core/dialogs/watch.ts';
import { Calls } from '../../src/phone/calls.ts';
import type { Answer } from '../../src/protocol/inbox.ts';
import { DialogDesk } from '../../src/runtime/inbox/dialog-desk.ts';

// Only the CLI and the people are made up. The desk, its core, the adapters, the binding and the phone's calls are kickmux's.

/** Some are alike on purpose: twins, and one that starts another. */
const COMMANDS = ['ls', 'ls', 'ls\nrm -rf build', 'git push'];
const ACTS = [
  'inbox',
  'allow',
  'allow',
  'deny',
  'call',
  'press',
  'press',
  'yes',
  'arrow',
  'timeout',
  'change',
] as const;

const races = fc.record({
  route: fc.constantFrom('held hook', 'hook and key', 'key alone'),
  /** How long the CLI takes to read a key or a reply, and to draw what follows. */
  reads: fc.integer({ min: 1, max: 400 }),
  draws: fc.integer({ min: 1, max: 400 }),
  /** With no gap, the next dialog takes the place of the last in one frame. */
  dialogs: fc.array(fc.record({ command: fc.constantFrom(...COMMANDS), gap: fc.constantFrom(0, 0, 30, 900) }), {
    minLength: 3,
    maxLength: 6,
  }),
  acts: fc.array(fc.record({ act: fc.constantFrom(...ACTS), after: fc.constantFrom(0, 0, 3, 40, 250, 700, 1500) }), {
    minLength: 12,
    maxLength: 30,
    size: 'max',
  }),
});
type Race = typeof races extends fc.Arbitrary<infer Value> ? Value : never;

async function run({ route, reads, draws, dialogs, acts }: Race) {
  /** The dialog that the CLI has open, and the one that its screen shows. */
  let asking: number | undefined;
  let drawn: number | undefined;
  let next = 0;
  let unread = 0;
  let version = 0;
  let lookedAt = 0;
  let lastOutputAt = 0;
  const strokes = { version: 0, lastAt: 0 };
  const hooks = new Map<number, AbortController>();
  const allowedByKickmux: number[] = [];

  const draw = (shown: number | undefined) => {
    [drawn, lastOutputAt] = [shown, Date.now()];
    version++;
    desk.review();
  };
  const openNext = () => {
    const at = next++;
    const command = dialogs[at]?.command;
    if (command === undefined) return;
    asking = at;
    if (route === 'key alone') return;
    const hangUp = new AbortController();
    hooks.set(at, hangUp);
    const event = route === 'held hook' ? 'PermissionRequest' : 'PreToolUse';
    void desk
      .takeHook({ hook_event_name: event, tool_name: 'Bash', tool_input: { command, call: at } }, hangUp.signal)
      ?.then((reply) => {
        const behavior = /"behavior":"(\w+)"/.exec(JSON.stringify(reply))?.[1];
        if (behavior) setTimeout(() => asking === at && close(behavior === 'allow' ? 'kickmux' : undefined), reads);
      });
  };
  const close = (allowedBy?: 'kickmux' | 'person', lag = draws) => {
    if (asking === undefined) return;
    if (allowedBy === 'kickmux') allowedByKickmux.push(asking);
    if (!allowedBy) hooks.get(asking)?.abort();
    asking = undefined;
    const gap = dialogs[next]?.gap;
    const proceed = () => {
      openNext();
      if (lag) setTimeout(() => draw(asking), lag);
      else draw(asking);
    };
    if (!gap) return proceed();
    if (lag) setTimeout(() => draw(undefined), lag);
    else draw(undefined);
    setTimeout(proceed, lag + gap);
  };
  const type = (key: string, by: 'kickmux' | 'person') => {
    unread++;
    setTimeout(() => {
      unread--;
      if (key === 'arrow') setTimeout(() => draw(drawn), draws);
      else close(key === 'y' ? by : undefined);
    }, reads);
  };

  const desk: DialogDesk = new DialogDesk({
    hooks: route === 'held hook' ? claudeDialogs : codexDialogs,
    look(): Sight {
      lookedAt = version + strokes.version;
      const rows = dialogs[drawn ?? -1]?.command.split('\n');
      const shown = rows && { kind: 'permission' as const, rows, allowKey: 'y', cut: false };
      return {
        state: shown ? 'blocked' : 'busy',
        shown,
        strokes: { ...strokes },
        lastOutputAt,
        expectsHook: route === 'held hook',
      };
    },
    async press(key) {
      const seen = lookedAt;
      await new Promise((resolve) => setTimeout(resolve, 2));
      const unchanged = seen === version + strokes.version;
      if (unchanged) type(key, 'kickmux');
      await new Promise((resolve) => setTimeout(resolve, 2));
      return unchanged;
    },
    changed: () => {},
  });

  let secrets = 0;
  const calls = new Calls({ owner: 'server', secret: () => `${secrets++}`, redact: (text) => text });
  let shown: Shown = new Map();
  const buttons: string[] = [];
  /** What the person has read under each id, and the dialog that it stood for then. */
  const read = new Map<string, { text: string; dialog: number | undefined }>();
  const meant: { text: string; dialog: number | undefined }[] = [];
  const items = () => [desk.item('main') ?? []].flat();
  const look = () => {
    const [item] = items();
    if (item && !read.has(item.id)) read.set(item.id, { text: item.text, dialog: drawn });
    return item;
  };
  const answer = async (given: { id?: string; answer: Answer }) => {
    const { id } = boundItem(items(), shown, { agent: 'main', ...given });
    const seen = read.get(id);
    await desk.answer(id, given.answer);
    if (given.answer.type === 'allow' && seen) meant.push(seen);
  };
  const refused = () => {};

  openNext();
  draw(asking);
  for (const [turn, { act, after }] of acts.entries()) {
    if (after) await vi.advanceTimersByTimeAsync(after);
    if (act === 'inbox') {
      look();
      shown = afterShowing(shown, items());
    } else if (act === 'allow' || act === 'deny') answer({ answer: { type: act } }).catch(refused);
    else if (act === 'call') {
      const item = look();
      if (item) buttons.push(...(calls.call(item, true, Date.now()).buttons ?? []).map(({ body }) => body));
    } else if (act === 'press') {
      const wish = calls.press(buttons.at(-2 - (turn % 3)) ?? buttons[0] ?? '', true, Date.now());
      if (wish?.do === 'answer') answer(wish).catch(refused);
    } else if (act === 'timeout') desk.answer(items()[0]?.id ?? '', { type: 'decline' }).catch(refused);
    else if (act === 'change') {
      // No multiplexer can take back a key that is under way, or tell a twin by the screen. A held hook is spared both.
      const twin = dialogs[next]?.command === dialogs[asking ?? -1]?.command;
      if (route === 'held hook') close();
      else if (unread === 0 && drawn === asking && !twin) close(undefined, 0);
    } else {
      Object.assign(strokes, { version: strokes.version + 1, lastAt: Date.now() });
      type(act === 'yes' ? 'y' : 'arrow', 'person');
    }
  }
  await vi.advanceTimersByTimeAsync(8000);
  desk.end();
  vi.clearAllTimers();

  // Each allow of the person's lets at most one call through, and that is the one that they read.
  for (const at of allowedByKickmux) {
    const command = dialogs[at]?.command ?? '';
    const match = meant.findIndex(
      ({ text, dialog }) => text === `${command}\ncall: ${at}` || (dialog === at && text.endsWith(command)),
    );
    expect(match, `dialog ${at} was allowed unseen`).not.toBe(-1);
    meant.splice(match, 1);
  }
  return allowedByKickmux.length;
}

afterEach(() => void vi.useRealTimers());

test('in 1,000 races between keyboard, shell, phone, timeout and a changing dialog, nothing is allowed unseen', async () => {
  vi.useFakeTimers();
  const allowed = new Map<string, number>();
  await fc.assert(
    fc.asyncProperty(
      races,
      async (race) => void allowed.set(race.route, (await run(race)) + (allowed.get(race.route) ?? 0)),
    ),
    { seed: 15, numRuns: 1000 },
  );
  // Refusing everything would be safe too.
  expect(allowed.size).toBe(3);
  for (const count of allowed.values()) expect(count).toBeGreaterThan(50);
});
