import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Place } from '../clis/adapter.ts';
import { candidateOf } from '../clis/candidate.ts';
import type { Cli } from '../clis/cli.ts';
import { type Candidate, type Diagnosis, ok, problem, warning } from '../clis/preflight.ts';
import { type Profile, untestedVersion, versionCommand } from '../clis/profile.ts';
import { cliOf } from '../clis/registry.ts';
import { MINUTE } from '../common/duration.ts';
import { forAgents } from '../common/environment.ts';
import { errorMessage } from '../common/errors.ts';
import { findProgram } from '../common/find-program.ts';
import { expandHome } from '../config/command-line.ts';
import type { AgentConfig } from '../config/schema.ts';
import type { AgentSpec } from '../core/agent/state.ts';
import { tryGit } from '../workspace/git.ts';
import { examineCommand } from './examine-command.ts';

const MEND_ENTER = 'remove that binding, or give the agent a profile whose input.submit is your key';

export async function examineAgent(root: string, { config, profile }: AgentSpec, live: boolean): Promise<Diagnosis[]> {
  const { command } = config;
  const [program = ''] = command;
  const cwd = resolve(root, expandHome(config.cwd));
  const env = { ...forAgents(process.env), ...config.env };
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    return [problem(`there is no folder ${cwd}`, 'make it, or correct cwd:')];
  if (!findProgram(program, cwd, env.PATH))
    return [problem(`${program} cannot be found`, 'install it, or give its whole path in command:')];
  const candidate = candidateOf(command, { cwd, env });
  return [
    await versionDiagnosis(profile, command, candidate),
    ...cliDiagnoses(profile, config, candidate),
    ...(live && profile.composer ? await liveDiagnoses(root, config, profile, { cwd, env }) : []),
    ...taskDiagnoses(config, candidate),
    ...(config.worktree && !(await tryGit(cwd, 'rev-parse', '--verify', 'HEAD'))
      ? [problem('worktree: true needs a git repository with a commit', `commit something in ${cwd}`)]
      : []),
  ];
}

async function liveDiagnoses(root: string, config: AgentConfig, profile: Profile, place: Place): Promise<Diagnosis[]> {
  try {
    const { examineLive } = await import('./examine-live.ts');
    return await examineLive(root, config, profile, place);
  } catch (error) {
    return [problem(`live: it cannot be started: ${errorMessage(error)}`, 'correct its command or settings')];
  }
}

async function versionDiagnosis(profile: Profile, command: string[], { cwd, env }: Candidate): Promise<Diagnosis> {
  const [program, ...args] = versionCommand(profile, command) ?? [];
  if (!program) return ok(`${command[0]} is installed`);
  const asking = promisify(execFile)(program, args, { cwd, env, timeout: MINUTE / 2 });
  asking.child.stdin?.end();
  const untested = untestedVersion(profile, (await asking.catch(() => undefined))?.stdout ?? '');
  return untested
    ? warning(untested, 'watch one turn and one dialog: `kickmux status` must show idle, working and blocked')
    : ok(`${profile.name} ${profile.version?.tested} is the tested version`);
}

function cliDiagnoses(profile: Profile, config: AgentConfig, candidate: Candidate): Diagnosis[] {
  const cli = cliOf(profile);
  if (!cli) {
    return profile.composer || profile.ready || config.ready
      ? []
      : [warning('unless it reports through OSC 7501, no message can be typed to it', 'give it a ready: pattern')];
  }
  const { login, trust, hooks, rebindsEnter, obstacles } = cli.checks;
  try {
    const binding = profile.input.submit === '\r' && rebindsEnter?.(candidate);
    return [
      login(candidate),
      trust(candidate),
      permissionDiagnosis(cli, config, candidate),
      hooks(candidate),
      ...(binding ? [problem(`${binding} keeps Enter from sending a prompt`, MEND_ENTER)] : []),
      ...(obstacles?.(candidate) ?? []),
    ];
  } catch (error) {
    return [problem(`its settings cannot be read: ${errorMessage(error)}`, 'correct them')];
  }
}

/** The mode that `init` suggests asks seldom, and what it asks is answered through the inbox or declined. */
function permissionDiagnosis({ checks, command }: Cli, config: AgentConfig, candidate: Candidate): Diagnosis {
  const found = checks.permissions(candidate);
  const suggested = checks.permissions({ ...candidate, args: command.split(' ').slice(1) });
  return found.level === 'warning' && found.text === suggested.text && config.declineAfter !== false
    ? ok('it asks before some actions; `kickmux inbox` shows those, and in automode they are declined in time')
    : found;
}

function taskDiagnoses({ automode, prompt, done }: AgentConfig, { cwd, env }: Candidate): Diagnosis[] {
  const diagnoses = done.check ? [examineCommand('its done check', done.check, cwd, env)] : [];
  if (!automode) return diagnoses;
  if (!prompt) diagnoses.push(warning('it is in automode with no task', 'give it a prompt:'));
  if (!done.check) diagnoses.push(warning('`done` will be only its own claim', 'set done: { check: COMMAND }'));
  return diagnoses;
}
