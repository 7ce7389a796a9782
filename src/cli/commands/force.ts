import type { Command } from 'commander';
import type { Params } from '../../protocol/peer.ts';
import { callServer } from '../connect.ts';
import { example, print, projectOf } from '../helpers.ts';

/** `kick`, `refresh`, `improve` and `restart`. */
export function define(command: Command): void {
  const name = command.name() as Params<'force'>['what'];
  if (name === 'restart') command.option('--now', 'do not wait for a handoff; kickmux assembles one');
  command.argument('[agent]').action(async (agent: string | undefined, { now }: { now?: boolean }) => {
    print(
      (await callServer(projectOf(command), 'force', { agent, what: now ? 'restartNow' : name, env: process.env }))
        .text,
    );
  });
  example(command, `kickmux ${name} prover`);
}
