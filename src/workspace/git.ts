import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { MINUTE, SECOND } from '../common/duration.ts';
import { errorMessage, UserError } from '../common/errors.ts';

// Git runs here outside any sandbox, on repositories that agents can write to. So it runs no command that a repository
// names. Those of the person's global config, such as Git LFS, still run.

type Setting = [key: string, value: string];

const ALWAYS: Setting[] = [
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
  ['log.showSignature', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];
/** These read no file's content and move no ref, so no filter, driver or hook can run. */
const INERT = new Set([
  'rev-parse',
  'rev-list',
  'ls-files',
  'ls-tree',
  'merge-base',
  'check-ignore',
  'config',
  'var',
  'version',
  'commit-tree',
  'cat-file blob',
  'worktree list',
  'worktree remove -ff',
]);
/** These never start git in a submodule, so the index need not be searched for any. */
const OWN_REPOSITORY_ONLY = new Set([
  'log',
  'update-ref',
  'symbolic-ref',
  'write-tree',
  'merge-tree',
  'diff-tree',
  'branch --delete',
]);
const PRINTS_DIFFS = new Set(['diff', 'log', 'show']);
const COMMAND_KEYS =
  '^(filter\\..*\\.(clean|smudge|process)|merge\\..*\\.driver|hook\\..*\\.command|gpg\\.(.*\\.)?(program|defaultkeycommand))$';
const LIST_COMMANDS = ['config', '--null', '--show-scope', '--get-regexp', COMMAND_KEYS];
/** Git sets these for its hooks, and they would point every call at one repository. */
const LOCATION_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

/** Git's output. A failure carries git's own last word. */
export async function git(cwd: string, ...words: string[]): Promise<string> {
  return (await gitBytes(cwd, words)).toString();
}

/** As `git`, for output that need not be text. `variables` are added to git's environment. */
export async function gitBytes(cwd: string, words: string[], variables: NodeJS.ProcessEnv = {}): Promise<Buffer> {
  const verb = verbOf(words);
  const configured = isAmong(INERT, words) ? '' : await configuredCommands(cwd, !isAmong(OWN_REPOSITORY_ONLY, words));
  const env = { ...environment(disarmed(configured, verb)), ...variables };
  const options = { cwd, env, timeout: 5 * MINUTE, maxBuffer: 512 * 1024 * 1024, encoding: 'buffer' } as const;
  try {
    return (await promisify(execFile)('git', withoutDiffPrograms(words), options)).stdout;
  } catch (error) {
    const failure = new UserError(`git ${verb}: ${errorMessage(error).trim().split('\n').at(-1)}`);
    throw Object.assign(failure, { cause: error });
  }
}

/** For a command whose failure is an answer, as a merge's conflict is. */
export async function gitResult(
  cwd: string,
  ...words: string[]
): Promise<{ code: number; stdout: string; stderr: string }> {
  try {
    return { code: 0, stdout: await git(cwd, ...words), stderr: '' };
  } catch (error) {
    const { code, stdout, stderr } = (error as Error).cause as { code: unknown; stdout: Buffer; stderr: Buffer };
    if (typeof code !== 'number') throw error;
    return { code, stdout: stdout.toString(), stderr: stderr.toString() };
  }
}

/** Undefined if git fails, as it does outside a repository. */
export function tryGit(cwd: string, ...words: string[]): Promise<string | undefined> {
  return git(cwd, ...words).catch(() => undefined);
}

/** For a quick question that cannot wait. It does not look inside submodules. Empty if git fails. */
export function gitNow(cwd: string, ...words: string[]): string {
  const run = (args: string[], settings: Setting[]): string =>
    spawnSync('git', args, { cwd, env: environment(settings), encoding: 'utf8', timeout: 10 * SECOND }).stdout ?? '';
  const verb = verbOf(words);
  const shallow = verb === 'status' || verb === 'diff' ? afterVerb(words, '--ignore-submodules=dirty') : words;
  return run(withoutDiffPrograms(shallow), isAmong(INERT, words) ? [] : disarmed(run(LIST_COMMANDS, []), verb));
}

function verbOf(words: string[]): string {
  return words.find((word, index) => !word.startsWith('-') && words[index - 1] !== '-c') ?? '';
}

function isAmong(commands: Set<string>, words: string[]): boolean {
  const command = `${words.slice(words.indexOf(verbOf(words))).join(' ')} `;
  return commands.values().some((known) => command.startsWith(`${known} `));
}

function afterVerb(words: string[], ...options: string[]): string[] {
  return words.toSpliced(words.indexOf(verbOf(words)) + 1, 0, ...options);
}

function withoutDiffPrograms(words: string[]): string[] {
  return PRINTS_DIFFS.has(verbOf(words)) ? afterVerb(words, '--no-ext-diff', '--no-textconv') : words;
}

/** Git starts itself in each submodule, where another config applies, so those are read too. */
async function configuredCommands(cwd: string, inSubmodules: boolean): Promise<string> {
  const [own = '', index = ''] = await Promise.all([
    tryGit(cwd, ...LIST_COMMANDS),
    inSubmodules ? tryGit(cwd, 'ls-files', '-z', '--stage', ':/') : '',
  ]);
  let configured = own;
  for (const [, path = ''] of index.matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]*)/g)) {
    const folder = join(cwd, path);
    const [inner, outer] = await Promise.all([folder, cwd].map((at) => tryGit(at, 'rev-parse', '--absolute-git-dir')));
    if (inner !== outer && existsSync(join(folder, '.git'))) configured += await configuredCommands(folder, true);
  }
  return configured;
}

/** Settings that put the person's own command, or none, in the place of each that a repository names. */
function disarmed(configured: string, verb: string): Setting[] {
  const trusted = new Map<string, string>();
  const settings: Setting[] = [];
  for (const [, scope, key = '', value = ''] of configured.matchAll(/(\w+)\0([^\n\0]*)\n?([^\0]*)\0/g)) {
    const section = key.slice(0, key.lastIndexOf('.'));
    if (scope !== 'local' && scope !== 'worktree') trusted.set(key, value);
    else if (key.startsWith('hook.')) settings.push([`${section}.enabled`, 'false']);
    else settings.push([key, trusted.get(key) ?? (key.startsWith('filter.') ? '' : 'false')]);
    // A required filter may encrypt, so a command that stores files must fail without it. One that only looks need not.
    if (key.startsWith('filter.') && (verb === 'status' || PRINTS_DIFFS.has(verb)))
      settings.push([`${section}.required`, 'false']);
  }
  return settings;
}

function environment(settings: Setting[]): NodeJS.ProcessEnv {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATION_VARIABLES.test(name)));
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of [...ALWAYS, ...settings]) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return {
    ...env,
    GIT_CONFIG_COUNT: String(count),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_EDITOR: 'true',
    // A partial clone fetches what it lacks, through a command of the repository's choosing.
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: 'none',
  };
}
