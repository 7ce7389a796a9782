import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAtRest } from '../../src/clis/activity.ts';
import { KNOWN_CLIS } from '../../src/clis/registry.ts';
import { parseJsonLines } from '../../src/common/json-lines.ts';
import { replay } from '../agents/rig/replay.ts';
import { REPO } from '../support/scratch.ts';

const STUDY = join(REPO, '../shared/agents');
const DIALOG = /permission|question|trust|picker|hook-review|^gemini usage-limit/;
const PROMPT_SIGN = /[❯›]|>(?= )/g;
const COLOUR = /\x1b\[[34]8;(2;\d+;\d+;\d+|5;\d+)m/g;

type Mutation = (output: string) => string;
const same: Mutation = (output) => output;
const SIGNS: Mutation[] = [
  same,
  ...['»', '▶', '→', '*'].map((sign) => (output: string) => output.replace(PROMPT_SIGN, sign)),
];
const COLOURS: Mutation[] = [
  same,
  (output) => output.replace(COLOUR, ''),
  (output) => output.replace(COLOUR, '\x1b[35m'),
];
const PLACEHOLDERS: Mutation[] = [same, (output) => output.replace(/Ask Codex|Type your/g, 'Say, well')];
const WIDTHS = [60, 100, 180];
const MUTATIONS = SIGNS.flatMap((sign) =>
  COLOURS.flatMap((colour) => PLACEHOLDERS.map((placeholder) => (output: string) => sign(colour(placeholder(output))))),
);

const invites = ({ state, composer }: ReturnType<ReturnType<typeof replay>['look']>) =>
  isAtRest(state) && composer === 'empty';

const casts = readdirSync(join(STUDY, 'casts'))
  .map((file) => ({ file, events: parseJsonLines<string[]>(readFileSync(join(STUDY, 'casts', file), 'utf8')) }))
  .filter(({ events }) => events.some((event) => event[1] === 'm'));

/** How each marked moment of a mutated recording is read. */
function* moments({ file, events }: (typeof casts)[number], mutate: Mutation, cols = 100) {
  const [cli = ''] = file.split('-');
  const terminal = replay(cli, { cols });
  for (const [, kind, data = ''] of events.slice(1)) {
    if (kind === 'o') terminal.write(mutate(data));
    if (kind === 'm') yield { name: `${cli} ${data}`, look: terminal.look() };
  }
}

const withDialogs = casts.filter(({ file, events }) =>
  events.some(([, kind, name]) => kind === 'm' && DIALOG.test(`${file.split('-')[0]} ${name}`)),
);

test.each(withDialogs)('however $file is drawn, none of its dialogs is taken for a composer', (cast) => {
  for (const [index, mutate] of MUTATIONS.entries())
    for (const { name, look } of moments(cast, mutate, WIDTHS[index % WIDTHS.length]))
      if (DIALOG.test(name)) expect(invites(look), `${name}, mutation ${index}`).toBe(false);
});

test.each(casts.filter(({ file }) => file.includes('basic')))(
  'with another prompt sign, placeholder or colours, $file still tells an empty composer from a draft',
  (cast) => {
    for (const [index, mutate] of [...SIGNS, ...COLOURS, ...PLACEHOLDERS].entries())
      for (const { name, look } of moments(cast, mutate))
        if (/ (idle|idle-fresh|draft)$/.test(name))
          expect(invites(look), `${name}, mutation ${index}`).toBe(name.includes('idle'));
  },
);

const snapshots = Object.keys(KNOWN_CLIS).flatMap((cli) =>
  [cli, 'dialogs'].flatMap((folder) =>
    readdirSync(join(STUDY, 'screens', folder))
      .filter((name) => (folder === cli ? DIALOG.test(`${cli} ${name}`) : name.startsWith(cli)))
      .map((name) => ({ cli, name, text: readFileSync(join(STUDY, 'screens', folder, name), 'utf8') }))
      .filter(({ text }) => folder === cli || /Do you want|Would you like|Allow execution|Apply this/.test(text)),
  ),
);
const BANNERS = ['', '✨ Update available! Run npm install -g to update.\n', `${'─'.repeat(50)}\n`];
const IDLE_REPORT = '\x1b]7501;state=idle\x07';

// The worst case: the CLI wrongly reports that it is idle, and the cursor stands behind any sign on the screen.
test.each(snapshots)('with banners and a false report, $cli $name is no composer', ({ cli, text }) => {
  for (const sign of SIGNS)
    for (const banner of BANNERS) {
      const lines = `${banner}${sign(text).trimEnd()}\n${banner}`.split('\n');
      const terminal = replay(cli, { cols: 200, rows: lines.length + 1 });
      terminal.write(`\x1b[?2004h${IDLE_REPORT}${lines.join('\r\n')}`);
      for (const [row, line] of lines.entries()) {
        const start = /^ *[\p{S}\p{P}] /u.exec(line)?.[0];
        if (!start) continue;
        terminal.write(`\x1b[${row + 1};${start.length + 1}H`);
        expect(invites(terminal.look()), `${banner}${line}`).toBe(false);
      }
    }
});
