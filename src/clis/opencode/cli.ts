import type { Cli } from '../cli.ts';
import { adapter } from './adapter.ts';
import { checks } from './checks.ts';
import { ruleAgainstReading } from './settings.ts';

export const opencode: Cli = {
  title: 'OpenCode',
  command: 'opencode',
  aliases: ['opencode-ai'],
  adapter,
  checks,
  ruleAgainstReading,
};
