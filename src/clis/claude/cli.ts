import type { Cli } from '../cli.ts';
import { adapter } from './adapter.ts';
import { checks } from './checks.ts';
import { ruleAgainstReading, settingsFiles } from './settings.ts';

export const claude: Cli = {
  title: 'Claude Code',
  command: 'claude --permission-mode acceptEdits',
  aliases: ['claude-code'],
  adapter,
  checks,
  ruleAgainstReading,
  hookFiles: (place) => Object.values(settingsFiles(place)),
};
