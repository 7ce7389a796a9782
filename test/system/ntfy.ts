import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { parseJsonLines } from '../../src/common/json-lines.ts';
import { atEnd } from '../support/cleanup.ts';
import type { drive } from '../support/project.ts';

export interface Button {
  label: string;
  url: string;
  body: string;
  headers?: Record<string, string>;
}

export interface Notification {
  title?: string;
  message: string;
  actions?: Button[];
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A real ntfy server on loopback. With `strangers`, it has access control, a user, and that user's token. */
export async function startNtfy(
  project: ReturnType<typeof drive>,
  { strangers, settings = {} }: { strangers?: 'deny-all' | 'write-only'; settings?: object } = {},
) {
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const config = join(project.base, 'ntfy.yml');
  const auth = strangers && { 'auth-file': join(project.base, 'ntfy-users.db'), 'auth-default-access': strangers };
  const common = {
    'listen-http': address,
    'cache-file': join(project.base, 'ntfy.db'),
    'visitor-request-limit-burst': 10_000,
  };
  writeFileSync(config, JSON.stringify({ ...common, ...auth, ...settings }));
  const env = { PATH: process.env.PATH, HOME: project.home, NTFY_CONFIG_FILE: config, NTFY_PASSWORD: 'made-up' };
  const ntfy = (...args: string[]) => execFileSync('ntfy', args, { env, encoding: 'utf8', stdio: 'pipe' });

  let stop = async () => {};
  const start = async () => {
    const child = spawn('ntfy', ['serve'], { env, stdio: 'ignore' });
    await once(child, 'spawn');
    const exited = once(child, 'exit');
    stop = async () => void (await Promise.all([child.kill('SIGKILL'), exited]));
    await project.until('ntfy to listen', () => fetch(`${url}/v1/health`).catch(() => false));
  };
  await start();
  atEnd(() => stop());

  let token = '';
  if (strangers) {
    ntfy('user', 'add', 'owner');
    ntfy('access', 'owner', 'kickmux-*', 'rw');
    token = /tk_\w+/.exec(ntfy('token', 'add', 'owner'))?.[0] ?? '';
  }
  const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};

  /** The phone's side of a topic. */
  const phone = (topic: string) => {
    const notifications = async () =>
      parseJsonLines<Notification>(await (await fetch(`${url}/${topic}/json?poll=1`, { headers })).text());
    const gets = async (text: RegExp) =>
      (await project.until(`the phone to get ${text}`, async () =>
        (await notifications()).find(({ title, message }) => title && text.test(`${title}\n${message}`)),
      )) as Notification;
    const say = (body: string) => fetch(`${url}/${topic}`, { method: 'POST', headers, body });
    /** As the app does: with the button's own headers, and no login. */
    const press = async ({ actions }: Notification, label: string) => {
      const button = actions?.find((each) => each.label === label);
      if (!button) throw new Error(`no ${label} button`);
      const { status } = await fetch(button.url, { method: 'POST', headers: button.headers, body: button.body });
      if (status !== 200) throw new Error(`the press got ${status}`);
    };
    return { notifications, gets, say, press };
  };
  return { url, token, ntfy, phone, start, stop: () => stop() };
}
