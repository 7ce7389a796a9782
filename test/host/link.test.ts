import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { afterEach, expect, test, vi } from 'vitest';
import { Host } from '../../src/host/host.ts';
import { PersonKeys } from '../../src/host/person-keys.ts';
import { streamPair } from '../../src/protocol/stream-pair.ts';
import { HostLink } from '../../src/runtime/host-link.ts';
import { atEnd } from '../support/cleanup.ts';

afterEach(() => vi.useRealTimers());

test('keys for a screen that has since changed are refused, and the refusal shows the new screen', async () => {
  const host = await HostLink.inProcess(tmpdir());
  atEnd(() => host.stop());
  const command = ['sh', '-c', 'stty -echo; echo READY; read first; echo DIALOG; read second; echo "got $second"; cat'];
  const env = { PATH: process.env.PATH ?? '' };
  const terminal = host.adopt(
    await host.open({ id: 'one', agent: 'main', command, cwd: tmpdir(), env, scrollback: 0, notes: {} }),
  );
  while (terminal.text() !== 'READY' || terminal.screen().cursor.y === 0) await once(terminal, 'change');

  terminal.pace(3_600_000);
  expect(await terminal.writeIfUnchanged('\r')).toBe(true);
  await expect.poll(() => terminal.capture(false)).toContain('DIALOG');
  expect(terminal.text()).toBe('READY');
  expect(await terminal.writeIfUnchanged('stale\r')).toBe(false);
  expect(terminal.text()).toContain('DIALOG');
  await expect.poll(() => terminal.writeIfUnchanged('fresh\r')).toBe(true);
  await expect.poll(() => terminal.capture(false)).toContain('got fresh');
});

test('a hook call that a dying supervisor leaves unanswered gets its answer from the next one', async () => {
  // The call's patience never runs out, however slow the machine.
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const host = await Host.start();
  atEnd(() => host.close());
  const connect = async () => {
    const [near, far] = streamPair();
    const served = host.serve(far);
    return { link: await HostLink.over(near), far, served };
  };
  const first = await connect();
  const env = { PATH: process.env.PATH ?? '' };
  const held = await first.link.open({
    id: 'one',
    agent: 'main',
    command: ['cat'],
    cwd: tmpdir(),
    env,
    scrollback: 0,
    notes: {},
  });
  first.link.adopt(held);
  first.link.register('one', () => {
    first.far.destroy();
    return {};
  });
  const headers = { authorization: 'Bearer one' };
  const reply = fetch(`http://127.0.0.1:${first.link.port}`, { method: 'POST', headers, body: '{"asks":1}' });
  await first.served;

  const { link } = await connect();
  link.register('one', (payload) => ({ heard: payload }));
  link.adopt(held);
  expect(await (await reply).json()).toEqual({ heard: { asks: 1 } });
});

test.each([
  ['go in', 0, ['held', 'later']],
  ['stay back, if the screen has changed', 1, ['later']],
])('when a lease runs out by itself, the keys that waited %s', (_, changes, expected) => {
  vi.useFakeTimers();
  const written: unknown[] = [];
  let version = 0;
  const keys = new PersonKeys({ write: (data) => written.push(data), screenVersion: () => version, changed() {} });
  keys.lease(3000);
  keys.press('held');
  version += changes;
  expect(written).toEqual([]);
  vi.advanceTimersByTime(3000);
  keys.press('later');
  expect(written).toEqual(expected);
});
