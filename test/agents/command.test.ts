import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCommand } from '../../src/clis/command.ts';
import { scratch } from '../support/scratch.ts';

const words = (line: string) => line.split(' ');

test.each([
  ['npx -y @openai/codex@latest --search', 'codex', 'npx -y @openai/codex@latest OURS --search'],
  ['npx -p @openai/codex codex', 'codex', 'npx -p @openai/codex codex OURS'],
  ['mise exec claude@2 -- claude --model x', 'claude', 'mise exec claude@2 -- claude OURS --model x'],
  ['direnv exec . gemini', 'gemini', 'direnv exec . gemini OURS'],
  ['env -u CI timeout 8h claude', 'claude', 'env -u CI timeout 8h claude OURS'],
  ['my-vault run -- /opt/bin/codex', 'codex', 'my-vault run -- /opt/bin/codex OURS'],
  ['nix run nixpkgs#claude-code', 'claude', 'nix run nixpkgs#claude-code -- OURS'],
  ['npm exec @google/gemini-cli -- -y', 'gemini', 'npm exec @google/gemini-cli -- OURS -y'],
  ['claude -- codex', 'claude', 'claude OURS -- codex'],
  ['less claude', undefined, 'less OURS claude'],
  ['kubectl exec box -- claude', undefined, 'kubectl OURS exec box -- claude'],
])('the CLI is found in %s', (line, cli, wired) => {
  const command = readCommand(words(line));
  expect(command.cli).toBe(cli);
  expect(command.withArgs(['OURS', ...command.args])).toEqual(words(wired));
});

test('a shell gives the CLI our options whole, and still expands those of the user', () => {
  const { root } = scratch({ claude: `#!/bin/sh\nprintf '%s\\0' "$@"\n`, task: 'two words' });
  execFileSync('chmod', ['+x', 'claude'], { cwd: root });
  const scripts = [
    `./claude --model "$(cat task)" $MORE`,
    `export A=1; cd . && exec env B=2 ./claude --model 'two words' \\\n $MORE 2>&1 # claude`,
    `./claude update >/dev/null; if true; then ./claude --model two\\ words \${MORE}; fi | cat`,
  ];
  const env = { PATH: process.env.PATH, MORE: '-a -b' };
  fc.assert(
    fc.property(fc.constantFrom(...scripts), fc.string({ minLength: 1 }), (script, ours) => {
      const command = readCommand(['sh', '-c', script], env);
      const [shell = '', ...args] = command.withArgs([ours, ...command.args], '/our bin');
      const given = execFileSync(shell, args, { cwd: root, env, encoding: 'utf8' }).split('\0');
      expect(given).toEqual([ours, '--model', 'two words', '-a', '-b', '']);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('what a script sets is known, and its other commands are left out when the CLI is asked its version', () => {
  const command = readCommand(['bash', '-lc', 'make; CODEX_HOME=~/work codex --search; make clean'], { HOME: '/h' });
  expect(command).toMatchObject({ cli: 'codex', args: ['--search'], variables: { CODEX_HOME: '/h/work' } });
  expect(command.aloneWithArgs(['--version'])).toEqual(['bash', '-lc', 'CODEX_HOME=~/work codex --version']);
});
