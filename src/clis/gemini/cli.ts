import { join } from 'node:path';
import type { Cli } from '../cli.ts';
import { adapter, geminiHome } from './adapter.ts';
import { checks } from './checks.ts';

export const gemini: Cli = {
  title: 'Gemini CLI',
  command: 'gemini --approval-mode auto_edit',
  aliases: ['gemini-cli'],
  adapter,
  checks,
  hookFiles: (place) => [join(place.cwd, '.gemini'), geminiHome(place)].map((folder) => join(folder, 'settings.json')),
};
