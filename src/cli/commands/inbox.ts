import type { Command } from 'commander';
import { formatDuration } from '../../common/duration.ts';
import { paint } from '../../common/paint.ts';
import { plainText } from '../../common/text.ts';
import type { InboxItem } from '../../protocol/inbox.ts';
import { callServer } from '../connect.ts';
import { example, printJson, projectOf } from '../helpers.ts';

export function define(command: Command): void {
  command
    .argument('[agent]', 'only what this agent waits for')
    .option('--json', 'print JSON')
    .action(async (agent: string | undefined, { json }: { json?: boolean }) => {
      // What an agent looks at, the person has not seen.
      const shown = !process.env.KICKMUX_AGENT;
      const { items } = await callServer(projectOf(command), 'inbox', { agent, shown });
      if (json) return printJson(items);
      const now = Date.now();
      process.stdout.write(`${items.map((item) => itemText(item, now)).join('\n\n') || 'Nothing waits for you.'}\n`);
    });
  example(command, 'kickmux inbox', "kickmux inbox --json | jq '.[].id'");
}

function itemText({ id, kind, agent, since, title, text, commands, declinesAt }: InboxItem, now: number): string {
  const facts = [
    kind,
    `waiting ${formatDuration(now - since)}`,
    declinesAt !== undefined && `declined in ${formatDuration(declinesAt - now)}`,
    `id ${id}`,
  ];
  // Behind a bar, no line of an agent's text can pass for kickmux's own.
  const quoted = plainText(text || title)
    .split('\n')
    .map((line) => `  ${paint('dim', '│')} ${line}`);
  return [
    `${paint('bold', agent ?? plainText(title))}  ${facts.filter(Boolean).join(' · ')}`,
    ...quoted,
    ...commands.map((line) => `  ${paint('cyan', plainText(line))}`),
  ].join('\n');
}
