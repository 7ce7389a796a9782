import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/package.ts';

test('an older Node is refused in one line', () => {
  const pretend = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"24.9.0"})';
  const { status, stderr } = spawnSync(process.execPath, [
    '--import',
    pretend,
    packageFile('dist/quick.cjs'),
    'status',
  ]);
  expect([status, stderr.toString()]).toEqual([1, 'kickmux: needs Node 26 or later, and this is Node 24.9.0\n']);
});
