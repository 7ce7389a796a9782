import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { lockStateFolder } from '../../src/common/state-lock.ts';
import { atEnd } from '../support/cleanup.ts';
import { scratch } from '../support/scratch.ts';

test('a state folder has one owner, until that process ends', async () => {
  const { home } = scratch();
  const source = new URL('../../src/common/state-lock.ts', import.meta.url).href;
  const script = `(await import('${source}')).lockStateFolder(process.argv[1]); console.log('held'); process.stdin.resume()`;
  const owner = spawn(process.execPath, ['--input-type=module', '-e', script, home]);
  atEnd(() => owner.kill());
  await once(owner.stdout, 'data');
  expect(lockStateFolder(home)).toBeUndefined();
  owner.kill('SIGKILL');
  await once(owner, 'exit');
  const release = lockStateFolder(home);
  expect(release).toBeDefined();
  release?.();
});
