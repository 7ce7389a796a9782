import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import { renderUnicodeCompact } from 'uqr';
import { UsageError } from '../../common/errors.ts';
import { randomId } from '../../common/ids.ts';
import { paint } from '../../common/paint.ts';
import { serverPaths } from '../../common/server-paths.ts';
import { type Access, Ntfy } from '../../phone/ntfy.ts';
import { type PhoneSettings, phoneFile, readPhone, writePhone } from '../../phone/settings.ts';
import { requirePerson } from '../for-the-person.ts';
import { example, print, printJson, projectOf } from '../helpers.ts';

const PUBLIC_SERVER = 'https://ntfy.sh';

interface PhoneOptions {
  server?: string;
  topic?: string;
  trustTopic?: boolean;
  off?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .option(
      '--server <url>',
      `the ntfy server; ${PUBLIC_SERVER} at first. An access token comes from NTFY_TOKEN`,
      serverOption,
    )
    .option('--topic <name>', 'a topic that you have reserved; otherwise one is made up', topicOption)
    .option('--trust-topic', 'take Allow and replies from a topic with no access control')
    .option('--no-trust-topic', 'take that back')
    .addOption(
      new Option('--off', 'stop calling, and forget the topic and token').conflicts(['server', 'topic', 'trustTopic']),
    )
    .option('--json', 'print JSON')
    .action(async (options: PhoneOptions) => {
      requirePerson('setting up the phone');
      const { root } = projectOf(command);
      const file = phoneFile(serverPaths(root));
      if (options.off) {
        writePhone(file, undefined);
        return options.json ? printJson({ on: false }) : print('The phone is off.');
      }
      const settings = settingsFrom(options, readPhone(file));
      const ntfy = new Ntfy(settings);
      const access = await ntfy.access();
      await ntfy.publish({ title: `${basename(root)}: kickmux`, message: 'Calls for you will arrive here.' }, access);
      writePhone(file, settings);
      const { server, topic, trustTopic } = settings;
      const url = `${server}/${topic}`;
      if (options.json) printJson({ on: true, server, topic, url, accessControl: access.closed, trustTopic });
      else process.stdout.write(`${qrCode(url)}\n${instructions(url, settings, access)}\n`);
    });
  example(
    command,
    'kickmux phone',
    'NTFY_TOKEN=tk_... kickmux phone --server https://ntfy.example.org',
    'kickmux phone --off',
  );
}

/** The token, the topic and the trust in it belong to one server, and never follow to another. */
function settingsFrom(options: PhoneOptions, saved: PhoneSettings | undefined): PhoneSettings {
  const server = options.server ?? saved?.server ?? PUBLIC_SERVER;
  const kept = saved?.server === server ? saved : undefined;
  const topic = options.topic ?? kept?.topic ?? `kickmux-${randomId(16)}`;
  const token = process.env.NTFY_TOKEN?.trim() || kept?.token;
  if (token && !/^[\x21-\x7e]+$/.test(token))
    throw new UsageError('NTFY_TOKEN is not a token: it holds a space or a special character');
  return { server, topic, token, trustTopic: options.trustTopic ?? (kept?.topic === topic && kept.trustTopic) };
}

function serverOption(text: string): string {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError('--server takes a URL, such as https://ntfy.example.org');
  if (url.username || url.password || url.search)
    throw new UsageError('--server takes no login or query; give an access token in NTFY_TOKEN');
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function topicOption(text: string): string {
  // ntfy takes 64 characters, and the buttons' topic adds to the name.
  if (!/^[\w-]{1,56}$/.test(text)) throw new UsageError('--topic takes up to 56 letters, digits, - and _');
  return text;
}

/** Its blocks are the light modules, so on a light terminal it needs its own colours. */
function qrCode(url: string): string {
  return renderUnicodeCompact(url, { border: 2 })
    .split('\n')
    .map((row) => paint(['whiteBright', 'bgBlack'], row))
    .join('\n');
}

function instructions(url: string, { server, trustTopic }: PhoneSettings, { closed }: Access): string {
  const open = trustTopic
    ? 'Allow, Deny and replies work. The topic has no access control: whoever learns its name can approve commands.'
    : 'The topic has no access control, so the phone gets calls and Deny.\nFor Allow and replies, use a protected topic with NTFY_TOKEN, or add --trust-topic.';
  return [
    'Scan this, or subscribe in the ntfy app, to:',
    `  ${url}`,
    closed ? 'The topic has access control, so Allow, Deny and replies work. Log in to the server in the app.' : open,
    `Whoever runs ${new URL(server).host} can read each call, and do all that the phone can.`,
    ...(server.startsWith('http:') ? ['The connection is not encrypted, so the same goes for anyone on its way.'] : []),
  ].join('\n');
}
