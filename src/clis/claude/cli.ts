import type { Cli } from '../cli.ts';
import { adapter, settingsFiles } from './adapter.ts';
import { checks } from './checks.ts';

export const claude: Cli = {
  title: 'Claude Code',
  command: 'claude --permission-mode acceptEdits',
  aliases: ['claude-code'],
  adapter,
  checks,
  hookFiles: (place) => Object.values(settingsFiles(place)),
};
