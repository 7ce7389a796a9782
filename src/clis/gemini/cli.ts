import { join } from 'node:path';
import type { Cli } from '../cli.ts';
import { adapter } from './adapter.ts';
import { checks } from './checks.ts';
import { geminiHome, ruleAgainstReading } from './settings.ts';

export const gemini: Cli = {
  title: 'Gemini CLI',
  command: 'gemini --approval-mode auto_edit',
  aliases: ['gemini-cli'],
  adapter,
  checks,
  ruleAgainstReading,
  hookFiles: (place) => [join(place.cwd, '.gemini'), geminiHome(place)].map((folder) => join(folder, 'settings.json')),
};
