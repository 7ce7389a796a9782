import type { Cli } from '../cli.ts';
import { adapter } from './adapter.ts';
import { checks } from './checks.ts';
import { ruleAgainstReading, settingsFiles } from './settings.ts';

export const qwen: Cli = {
  title: 'Qwen Code',
  command: 'qwen --approval-mode auto-edit',
  aliases: ['qwen-code'],
  adapter,
  checks,
  ruleAgainstReading,
  hookFiles: settingsFiles,
};
