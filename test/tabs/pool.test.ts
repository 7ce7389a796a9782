import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { isAlive } from '../../src/common/is-alive.ts';
import { configSchema } from '../../src/config/schema.ts';
import { TabPool } from '../../src/tabs/pool.ts';
import { atEnd } from '../support/cleanup.ts';
import { modelApi } from '../support/model-api.ts';
import { scratch } from '../support/scratch.ts';

const KEY = 'made-up-value-0123456789';
/** Answers once the test has made a file that is named as the question. */
const GATED = { command: 'read q; until [ -e "$q" ]; do sleep 0.02; done; echo "Re: $q"' };
const NEVER = new Promise<string>(() => {});

function setUp(tabs: Record<string, object>) {
  const project = scratch();
  const stateDir = join(project.base, 'state');
  const nudges: { agent: string; text: string; source: string }[] = [];
  const events: Record<string, unknown>[] = [];
  const open = (
    written = tabs,
    answer = (agent: string, text: string, source: string) => void nudges.push({ agent, text, source }),
  ) => {
    const pool = new TabPool({
      root: project.root,
      stateDir,
      record: (type, details) => events.push({ type, ...details }),
      answer,
    });
    pool.configure(configSchema.parse({ tabs: written }).tabs, { ...project.env, OPENAI_API_KEY: KEY });
    atEnd(() => pool.close());
    const ask = (question: string, tab?: string) =>
      pool.ask({ agent: 'main', allowed: Object.keys(written), question, tab });
    return { pool, ask };
  };
  const nudge = async (nth = 1) => {
    await expect.poll(() => nudges.length).toBeGreaterThanOrEqual(nth);
    return nudges[nth - 1]?.text ?? '';
  };
  const answer = async (nth = 1) => readFileSync(/\/\S+\.md/.exec(await nudge(nth))?.[0] ?? 'no path', 'utf8');
  const pidIn = async (file: string) => {
    const read = () => existsSync(project.path(file)) && Number(readFileSync(project.path(file), 'utf8'));
    await expect.poll(read).toBeTruthy();
    return Number(read());
  };
  return { ...project, ...open(), open, stateDir, nudges, events, nudge, answer, pidIn };
}

describe('the pool', () => {
  test('picks the longest-idle tab, and queues in order when all are busy', async () => {
    const t = setUp({ a: GATED, b: GATED });
    expect(['one', 'two', 'three'].map((question) => t.ask(question).split('.')[0])).toEqual([
      'Asked a',
      'Asked b',
      'Queued until a or b is free',
    ]);
    expect(t.pool.status()).toMatchObject([
      { name: 'a', state: 'busy', question: 'one', queued: 1 },
      { name: 'b', state: 'busy', question: 'two', queued: 1 },
    ]);
    for (const [index, question] of ['two', 'three', 'one'].entries()) {
      t.write(question, '');
      expect(await t.answer(index + 1)).toBe(`Re: ${question}\n`);
    }
    expect(t.ask('four')).toContain('Asked b');
  });

  test('a tab that keeps failing is marked and rested, and its questions go to another', async () => {
    const t = setUp({ bad: { command: 'exit 1' }, good: { command: 'cat' } });
    for (let count = 1; count <= 6; count++) {
      t.ask(`q${count}`);
      expect(await t.answer(count)).toBe(`q${count}\n`);
    }
    expect(t.events.filter(({ type }) => type === 'tab.failed')).toHaveLength(2);
    expect(t.pool.status()).toMatchObject([{ state: 'failing' }, { state: 'idle' }]);

    t.ask('named', 'bad');
    expect(await t.nudge(7)).toContain('bad could not answer "named": the command exited with 1');
    expect(t.pool.ask({ agent: 'main', allowed: ['bad'], question: 'alone' })).toContain('rests for');
    vi.setSystemTime(Date.now() + 11 * 60_000);
    atEnd(() => vi.useRealTimers());
    expect(t.pool.status()).toMatchObject([{ state: 'idle' }, { state: 'idle' }]);
  });

  test('refuses what it cannot ask', () => {
    const t = setUp({ mine: GATED, theirs: GATED, bridge: { external: true } });
    const ask =
      (allowed: string[], tab?: string, question = 'q') =>
      () =>
        t.pool.ask({ agent: 'main', allowed, tab, question });
    expect(ask([])).toThrow('you have no tabs');
    expect(ask(['mine'], 'theirs')).toThrow('you have no tab named "theirs"');
    expect(ask(['bridge'])).toThrow('cannot ask an external tab');
    expect(ask(['mine'], undefined, ' \n')).toThrow('empty');
    expect(ask(['mine'], undefined, 'x'.repeat(2 ** 20 + 1))).toThrow('over the limit of 1 MB');
    for (let count = 0; count < 50; count++) ask(['mine', 'bridge'])();
    expect(ask(['mine'])).toThrow('50 questions are open');
  });

  test('an external tab’s state lasts, and a repeated report does not restart its clock', async () => {
    const t = setUp({ bridge: { external: true }, own: GATED });
    t.pool.set('bridge', 'busy');
    const before = t.pool.status();
    await t.pool.close();
    const { pool } = t.open();
    pool.set('bridge', 'busy');
    expect(pool.status()).toEqual(before);
    expect(() => pool.set('own', 'busy')).toThrow('not an external tab');
    expect(() => pool.set('brige', 'busy')).toThrow('did you mean "bridge"?');
  });

  test('any number of clean stops leave a question open', async () => {
    const t = setUp({ a: GATED });
    t.ask('one');
    await t.pool.close();
    for (let count = 0; count < 4; count++) await t.open().pool.close();
    t.write('one', '');
    t.open();
    expect(await t.answer()).toBe('Re: one\n');
    expect(readdirSync(join(t.stateDir, 'tabs'))).toEqual(['state.json']);
  });

  test('an answer that the outbox did not take is offered again, and not asked again', async () => {
    const t = setUp({ a: { command: 'echo asked >> log; echo fine' } });
    const { pool, ask } = t.open(undefined, () => {
      throw new Error('disk full');
    });
    ask('one');
    await expect.poll(() => t.events.at(-1)?.type).toBe('server.error');
    await pool.close();
    t.open();
    expect(await t.answer()).toBe('fine\n');
    expect(readFileSync(t.path('log'), 'utf8')).toBe('asked\n');
  });

  test('an answer that the outbox did not take goes with the next change, with no restart', async () => {
    const t = setUp({ a: { command: 'cat' } });
    const taken: string[] = [];
    let refusals = 1;
    const { ask } = t.open(undefined, (_, text) => {
      if (refusals-- > 0) throw new Error('disk full');
      taken.push(text.split('.')[0] ?? '');
    });
    ask('one');
    await expect.poll(() => t.events.at(-1)?.type).toBe('server.error');
    ask('two');
    await expect.poll(() => taken).toEqual(['a answered "one"', 'a answered "two"']);
  });

  test('a question whose tab has left the config fails', async () => {
    const t = setUp({ a: GATED });
    t.ask('one');
    await t.pool.close();
    t.open({});
    expect(await t.nudge()).toContain('a could not answer "one": the tab is no longer configured');
  });
});

describe('a command tab', () => {
  test('gets the question as data, whatever its size', async () => {
    const t = setUp({ a: { command: ['cat'] } });
    const question = `$(touch ran) \x1b[2J"问题"\n${'long '.repeat(100_000)}\n`;
    t.ask(question);
    expect(await t.answer()).toBe(question);
    expect(await t.nudge()).toContain('a answered "$(touch ran) "问题""');
    expect(existsSync(t.path('ran'))).toBe(false);
  });

  test.each([
    ['echo "bad key $OPENAI_API_KEY" >&2; exit 3', 'the command exited with 3: bad key [redacted]'],
    ['true', 'the answer was empty'],
    ['kill -9 $$', 'the command was ended by SIGKILL'],
    ['yes', 'the answer is over the limit of 8 MB'],
    [['no-such-program'], 'cannot run no-such-program: no such program'],
  ])('%s fails with a reason', async (command, reason) => {
    const t = setUp({ a: { command } });
    t.ask('one');
    expect(await t.nudge()).toContain(`a could not answer "one": ${reason}`);
    expect(t.pool.status()).toMatchObject([{ state: 'idle' }]);
  });

  test('a time-out ends its whole process tree', async () => {
    const t = setUp({ a: { command: 'sleep 600 & echo $! > pid; wait', timeout: '2s' } });
    t.ask('one');
    const pid = await t.pidIn('pid');
    expect(await t.nudge()).toContain('timed out after 2s');
    await expect.poll(() => isAlive(pid)).toBe(false);
  });

  test('a child that it leaves behind does not hold up the answer', async () => {
    const t = setUp({ a: { command: 'sleep 600 & echo fine' } });
    t.ask('one');
    expect(await t.answer()).toBe('fine\n');
  });
});

describe('an openai tab', () => {
  async function openAi(plan: Parameters<typeof modelApi>[0] = [], options = {}, timeout = '1m') {
    const api = await modelApi(plan);
    return { api, ...setUp({ gpt: { openai: { model: 'gpt-5', baseUrl: api.baseUrl, ...options }, timeout } }) };
  }

  test.each([
    ['chat', '/v1/chat/completions'],
    ['responses', '/v1/responses'],
  ])('keeps its conversation across a restart, over the %s API', async (api, path) => {
    const t = await openAi([], { api });
    t.ask('one');
    await t.nudge();
    await t.pool.close();
    t.open().ask('two');
    expect(await t.answer(2)).toBe('Re: two\n');
    expect(t.api.requests[1]).toMatchObject({ path, key: `Bearer ${KEY}`, model: 'gpt-5' });
    expect(t.api.requests[1]?.messages.map(({ content }) => content)).toEqual(['one', 'Re: one', 'two']);
  });

  test('bounds its conversation by count and by size', async () => {
    const t = await openAi();
    for (let count = 1; count <= 12; count++) t.ask(`q${count}`);
    for (const question of ['x'.repeat(30_000), 'y'.repeat(30_000), 'last']) t.ask(question);
    await t.nudge(15);
    const openings = (nth: number) => t.api.requests[nth]?.messages.map(({ content }) => content.slice(0, 4));
    expect(openings(11)).toHaveLength(21);
    expect(openings(11)?.[0]).toBe('q2');
    expect(openings(14)).toEqual(['yyyy', 'Re: ', 'last']);
  });

  test('retries 429 and 5xx', async () => {
    const t = await openAi([{ status: 429 }, { status: 500 }, { status: 503 }, 'at last']);
    t.ask('one');
    expect(await t.answer()).toBe('at last\n');
  });

  test.each([{ drop: true as const }, { status: 504 }])('sends no question twice after %o', async (reply) => {
    const t = await openAi([reply]);
    t.ask('one');
    expect(await t.nudge()).toContain('not sent again, as it may be billed');
    expect(t.api.requests).toHaveLength(1);
  });

  test('in background mode, asks once across a lost connection and a restart', async () => {
    const t = await openAi([{ pending: true }, { drop: true }, NEVER, 'at last'], { api: 'responses' });
    t.ask('one');
    await expect.poll(() => t.api.requests.length).toBe(3);
    await t.pool.close();
    t.open();
    expect(await t.answer()).toBe('at last\n');
    expect(t.api.requests).toMatchObject([{ background: true }, ...Array(3).fill({ path: '/v1/responses/r1' })]);
  });

  test('cancels a background response that times out', async () => {
    const t = await openAi(Array(9).fill({ pending: true }), { api: 'responses' }, '3s');
    t.ask('one');
    await expect.poll(() => t.api.requests.at(-1)?.path).toBe('/v1/responses/r1/cancel');
  });

  test('asks plainly where a server has no background mode', async () => {
    const t = await openAi([{ status: 400, message: 'Unknown parameter: background' }], { api: 'responses' });
    t.ask('one');
    expect(await t.answer()).toBe('Re: one\n');
  });

  test('goes through HTTPS_PROXY', async () => {
    const { host } = new URL((await modelApi()).baseUrl);
    const proxy = createServer().listen(0, '127.0.0.1');
    atEnd(() => proxy.close());
    await once(proxy, 'listening');
    const tabs = { gpt: { openai: { model: 'gpt-5', baseUrl: `https://${host}/v1` } } };
    const t = setUp(tabs);
    const HTTPS_PROXY = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    t.pool.configure(configSchema.parse({ tabs }).tabs, { OPENAI_API_KEY: KEY, HTTPS_PROXY });
    t.ask('one');
    const [request, socket] = await once(proxy, 'connect');
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    expect(request.url).toBe(host);
  });

  test.runIf(process.env.KICKMUX_TEST_SLOW)(
    'waits past the five minutes that Node’s fetch allows',
    { timeout: 400_000 },
    async () => {
      const late = sleep(320_000, 'at last');
      const t = await openAi([late], {}, '1h');
      t.ask('one');
      await late;
      expect(await t.answer()).toBe('at last\n');
      expect(t.api.requests).toHaveLength(1);
    },
  );

  test('gives up after six tries', async () => {
    const t = await openAi(Array(9).fill({ status: 429 }));
    t.ask('one');
    expect(await t.nudge()).toContain('429 try later');
    expect(t.api.requests).toHaveLength(6);
  });

  test('does not retry a wrong key, and never repeats it', async () => {
    const t = await openAi([{ status: 401, message: `Incorrect API key: ${KEY}` }]);
    t.ask('one');
    expect(await t.nudge()).toContain('401 Incorrect API key: [redacted]');
    expect(t.api.requests).toHaveLength(1);
    expect(JSON.stringify(t.events)).not.toContain(KEY);
  });

  test('names a key that is missing', async () => {
    const t = await openAi([], { apiKeyEnv: 'OTHER_KEY' });
    t.ask('one');
    expect(await t.nudge()).toContain('OTHER_KEY is not set');
  });

  test.each([
    ['a silent server', NEVER],
    ['a long Retry-After', { status: 429, retryAfterMs: 50_000 }],
  ])('times out on %s', async (_, reply) => {
    const t = await openAi([reply], {}, '1s');
    t.ask('one');
    expect(await t.nudge()).toContain('timed out after 1s');
  });
});
