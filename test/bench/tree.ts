// Naming an unchanged tree, beside `git status` on the same repository: node test/bench/tree.ts [FILES...]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { median } from 'simple-statistics';
import { readTree } from '../../src/workspace/tree.ts';
import { header, row, timed } from './table.ts';

const ROUNDS = 9;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [5_000, 50_000];

header('files', 'first reading (ms)', 'unchanged (ms)', 'git status (ms)', 'ratio', 'longest pause (ms)');
for (const size of sizes) {
  const root = mkdtempSync(join(tmpdir(), 'km-tree-'));
  const git = (...words: string[]) => execFileSync('git', words, { cwd: root });
  try {
    for (let file = 0; file < size; file++) {
      const folder = join(root, `package-${Math.floor(file / 1000)}`, `module-${Math.floor(file / 20)}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `file-${file}.ts`), `export const value = ${file % 100};\n`);
    }
    // Git reads every file again that is as new as its index.
    await setTimeout(1100);
    git('init', '-q');
    git('add', '-A');
    git('-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', 'commit', '-qm', 'files');
    const first = await timed(() => readTree(root));
    const ours: number[] = [];
    const gits: number[] = [];
    let pause = 0;
    for (let round = 0; round < ROUNDS; round++) {
      gits.push(await timed(() => git('status', '--porcelain')));
      const delay = monitorEventLoopDelay({ resolution: 1 });
      delay.enable();
      ours.push(await timed(() => readTree(root)));
      delay.disable();
      pause = Math.max(pause, delay.max / 1e6);
    }
    const [unchanged, status] = [median(ours), median(gits)];
    row(size, ...[first, unchanged, status].map(Math.round), (unchanged / status).toFixed(2), Math.round(pause));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
