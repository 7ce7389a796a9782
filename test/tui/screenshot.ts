// Plays the demo in a PTY, and saves one moment of it as a picture.
// Usage: npm run screenshot [-- FILE.svg [light]]
import { writeFileSync } from 'node:fs';
import { cleanUp } from '../support/cleanup.ts';
import { coloursOf, picture } from '../support/picture.ts';
import { scratch } from '../support/scratch.ts';
import { openTerminal } from '../support/terminal.ts';

const [file = 'docs/screenshot.svg', light] = process.argv.slice(2);
const theme = light ? 'light' : 'dark';
const SIZE = { cols: 124, rows: 32 };

try {
  const terminal = openTerminal(scratch(), ['demo'], { ...SIZE, colours: coloursOf(theme) });
  await terminal.sees('its answer will wake me');
  await terminal.sees(/busy +2s/);
  writeFileSync(file, picture(terminal.xterm, theme));
  terminal.command('d');
  await terminal.exited;
} finally {
  await cleanUp();
}
