import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { succeeds } from '../support/examples.ts';
import { REPO, scratch } from '../support/scratch.ts';

const blocks = ['README.md', 'docs/install.md'].flatMap(
  (page) => readFileSync(join(REPO, page), 'utf8').match(/(?<=^```sh\n)[^`]*(?=\n```)/gm) ?? [],
);

/** A command as the docs print it. */
function documented(part: string) {
  const block = blocks.find((each) => each.includes(part));
  if (!block) throw new Error(`the docs have no command with "${part}"`);
  return block;
}

/** A fresh repository of this tree, and a machine whose compilers fail. Only the installer sees the real home. */
async function freshClone() {
  const clone = scratch();
  const prefix = join(clone.base, 'prefix');
  for (const compiler of ['cc', 'c++', 'gcc', 'g++', 'make', 'node-gyp'])
    clone.write(`../prefix/bin/${compiler}`, '#!/bin/sh\nexit 1\n', 0o755);
  clone.env.PATH = `${prefix}/bin:${clone.env.PATH}`;
  const outsideNpm = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache))|VITEST|NODE_ENV)/.test(name),
  );
  const env = { ...Object.fromEntries(outsideNpm), PATH: clone.env.PATH, npm_config_prefix: prefix } as Record<
    string,
    string
  >;
  const installer = { root: clone.root, env };
  await succeeds(
    `(cd "${REPO}" && git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -cT -) | tar -x
    git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Start`,
    installer,
  );
  return { ...clone, prefix, installer };
}

/** Runs a project with the installed command, after the clone is gone. */
async function expectWorkingInstall(clone: Awaited<ReturnType<typeof freshClone>>, standIn: string) {
  const rules = [{ when: '# Automode.*No space left', steps: [{ run: 'touch result && kickmux done' }] }];
  const command = ['node', standIn, '--script', 'script.json'];
  const main = {
    command,
    profile: 'claude',
    prompt: 'Mend "No space left on device".',
    done: { check: 'test -f result' },
  };
  clone.write('../work/script.json', JSON.stringify({ rules }));
  clone.write('../work/kickmux.yaml', JSON.stringify({ agents: { main } }));
  const work = { root: join(clone.base, 'work'), env: clone.env };
  const output = await succeeds(`rm -rf "${clone.root}" && kickmux run --timeout 1m && kickmux lesson --help`, work);
  expect(output).toMatch(/lesson \w+ delivered.*done: checked/s);
  return work;
}

const standInUnder = (prefix: string) => join(prefix, 'lib/node_modules/kickmux/dist/stand-in.js');
const SLOW = { timeout: 600_000 };

test('`npm start` sets a fresh clone up and plays the demo', SLOW, async () => {
  const { installer, env } = await freshClone();
  const output = await succeeds(documented('npm start'), {
    ...installer,
    env: { ...installer.env, KICKMUX_RUNTIME_DIR: env.KICKMUX_RUNTIME_DIR },
  });
  expect(output).toMatch(/kick \w+ delivered.*handoff resumed.*done: checked/s);
});

/** npm 12 blocks install scripts, and refuses git sources unless it is told otherwise. */
const NPM_12 = 'npm install --global npm@12 && hash -r && npm --version | grep ^12';

test("with npm 12, the README's install command gives a kickmux that runs a project and the demo", SLOW, async () => {
  const clone = await freshClone();
  await succeeds(NPM_12, { ...clone.installer, root: clone.home });
  await succeeds(documented('npm run setup'), clone.installer);
  const work = await expectWorkingInstall(clone, standInUnder(clone.prefix));
  expect(await succeeds('kickmux demo', work)).toMatch(/builder +done: checked/);
});

test('so does the install from a git URL', SLOW, async () => {
  const clone = await freshClone();
  const command = documented('git+file').replace('/path/to/kickmux', clone.root);
  await succeeds(`${NPM_12} && ${command}`, { ...clone.installer, root: clone.home });
  await expectWorkingInstall(clone, standInUnder(clone.prefix));
});

test('pnpm installs the tarball too', SLOW, async () => {
  const clone = await freshClone();
  const pnpm = join(REPO, 'node_modules/.bin/pnpm');
  clone.write('../prefix/package.json', '{}');
  await succeeds(
    `npm run setup && tarball=$PWD/$(npm pack --silent) && cd ../prefix && "${pnpm}" add --ignore-scripts --store-dir store "$tarball"`,
    clone.installer,
  );
  clone.env.PATH = `${clone.prefix}/node_modules/.bin:${clone.env.PATH}`;
  await expectWorkingInstall(clone, join(clone.prefix, 'node_modules/kickmux/dist/stand-in.js'));
});
