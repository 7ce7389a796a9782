import { join } from 'node:path';
import type { Cli } from '../cli.ts';
import { adapter } from './adapter.ts';
import { checks } from './checks.ts';
import { codexHome, ruleAgainstReading } from './config.ts';

export const codex: Cli = {
  title: 'Codex',
  command: 'codex --sandbox workspace-write --ask-for-approval never',
  aliases: ['codex-cli'],
  adapter,
  checks,
  ruleAgainstReading,
  hookFiles: (place) =>
    [join(place.cwd, '.codex'), codexHome(place)].flatMap((folder) =>
      ['hooks.json', 'config.toml'].map((name) => join(folder, name)),
    ),
};
