import { expect, test } from 'vitest';
import { Calls } from '../../src/phone/calls.ts';
import type { InboxItem } from '../../src/protocol/inbox.ts';
import { Redactor } from '../../src/store/redact.ts';
import { standInProject } from '../support/agents.ts';

const HOUR = 3_600_000;

function phone() {
  const redactor = new Redactor();
  redactor.learn({ DEPLOY_KEY: 'correct-horse-battery' });
  const calls = new Calls({
    owner: 'server',
    secret: () => crypto.randomUUID(),
    redact: (text) => redactor.redact(text),
  });
  const call = (agent: string, text: string, serverTime = 10) => {
    const answers: InboxItem['answers'] = ['allow', 'deny', 'reply'];
    const item: InboxItem = { id: text, kind: 'permission', agent, since: 0, title: text, text, answers, commands: [] };
    const notice = calls.call(item, true, 0);
    calls.sent(item.id, serverTime);
    return { item, ...notice, presses: notice.buttons?.map(({ body }) => body) ?? [] };
  };
  return { calls, call };
}

test.each(['deploy correct-ho\n  rse-battery', 'curl -H Bearer\nabcdefgh12345', 'key sk-abcdefghijklmnop\nqrstuv'])(
  'a secret that the screen has wrapped stays off the phone: %j',
  (text) => {
    const { message, buttons } = phone().call('main', text);
    expect(message).toMatch(/^[\w -]+\[redacted\]\n\n/);
    expect(buttons?.map(({ label }) => label)).toEqual(['Deny']);
  },
);

test('a screen that kickmux cannot read stays off the phone', () => {
  const title = 'Sign in with a code';
  const text = `${title}\n\nOn its screen:\nABCD-1234`;
  const item: InboxItem = { id: 'a', kind: 'attention', agent: 'a', since: 0, title, text, answers: [], commands: [] };
  expect(phone().calls.call(item, true, 0).message).toBe(title);
});

test('a press uses up both buttons, and an old button does nothing', () => {
  const { calls, call } = phone();
  const [allow = '', deny = ''] = call('main', 'make').presses;
  expect(calls.press(allow, false, 1)).toMatchObject({ do: 'tell' });
  expect(calls.press(deny, true, 1)).toEqual({ do: 'answer', id: 'make', answer: { type: 'deny' } });
  expect(calls.press(allow, true, 1)).toMatchObject({ do: 'tell' });
  expect(calls.press(call('main', 'test').presses[0] ?? '', true, 12 * HOUR)).toMatchObject({ do: 'tell' });
});

test('words go only to a call that came before them, and only if it is clear which', () => {
  const { calls, call } = phone();
  const [one, two] = [call('a', 'one', 10).item, call('b', 'two', 20).item];
  const reply = (text: string, time: number, open: InboxItem[]) => calls.reply(text, time, open, ['a', 'b']);
  expect(reply('no', 15, [one, two])).toMatchObject({ do: 'answer', id: 'one' });
  expect(reply('no', 15, [two])).toMatchObject({ do: 'tell' });
  expect(reply('no', 25, [one, two])).toMatchObject({ do: 'tell' });
  expect(reply('no', 25, [one])).toMatchObject({ do: 'tell' });
  expect(reply('a: no', 25, [one, two])).toMatchObject({ id: 'one', answer: { text: 'no' } });
  expect(reply('b: go on', 25, [one])).toEqual({ do: 'send', agent: 'b', text: 'go on' });
});

test.each([
  [['phone', '--server', 'ftp://127.0.0.1'], '--server takes a URL'],
  [['phone', '--server', 'http://me:secret@127.0.0.1:1'], 'takes no login'],
  [['phone', '--server', 'http://127.0.0.1:1', '--topic', '../x'], '--topic takes'],
  [['answer', 'main'], 'give --allow, --deny or your reply'],
  [['answer', 'main', '--allow', '--deny'], 'cannot be used with'],
  [['answer', 'main', '--allow', 'but', 'carefully'], '--allow takes no words'],
])('kickmux %j is refused with the cause', async (args, cause) => {
  expect(await standInProject().kickmux(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
