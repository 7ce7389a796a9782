import type { Cli } from '../cli.ts';
import { adapter } from './adapter.ts';
import { checks } from './checks.ts';
import { settingsFiles } from './settings.ts';

export const copilot: Cli = {
  title: 'Copilot CLI',
  command: 'copilot --allow-tool=write',
  adapter,
  checks,
  hookFiles: settingsFiles,
};
