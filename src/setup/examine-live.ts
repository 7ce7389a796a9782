import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAtRest } from '../clis/activity.ts';
import type { Place } from '../clis/adapter.ts';
import { candidateOf } from '../clis/candidate.ts';
import { type Look, Observer } from '../clis/detect/observer.ts';
import { readHook } from '../clis/hooks.ts';
import { planLaunch } from '../clis/launch.ts';
import { type Diagnosis, ok, problem } from '../clis/preflight.ts';
import type { Profile } from '../clis/profile.ts';
import { cliOf } from '../clis/registry.ts';
import type { TerminalMirror } from '../clis/terminal-mirror.ts';
import { SECOND } from '../common/duration.ts';
import { randomId } from '../common/ids.ts';
import { lastLines } from '../common/text.ts';
import type { AgentConfig } from '../config/schema.ts';
import { endProcesses, MARKER_VARIABLE } from '../platform/process-tree.ts';
import { HostLink } from '../runtime/host-link.ts';

const PATIENCE = { start: 60 * SECOND, settle: 2 * SECOND, echo: 10 * SECOND, hook: 15 * SECOND };
const POLL = 100;
const SCREEN_LINES = 12;
const PROBE = 'kickmux doctor';
const NO_PROMPT = { decision: 'block', reason: 'kickmux doctor only tries the start' };

interface Trial {
  terminal: TerminalMirror;
  look(): Look;
  hooked(): boolean;
}

/** Starts an agent's CLI as a night would, and ends it again. No prompt is sent, so no model is asked. */
export async function examineLive(
  root: string,
  config: AgentConfig,
  profile: Profile,
  place: Place,
): Promise<Diagnosis[]> {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'kickmux-doctor-'));
  const host = await HostLink.inProcess(root);
  using _ = { [Symbol.dispose]: () => host.stop() };
  const launchId = randomId(16);
  const plan = planLaunch({
    cwd: place.cwd,
    env: { ...place.env, [MARKER_VARIABLE]: launchId },
    profile,
    command: config.command,
    agent: PROBE,
    scrollback: 0,
    launchId,
    launchDir: folder.path,
    binDir: folder.path,
    root,
    handoffFile: join(place.cwd, 'handoff.md'),
    host,
    fresh: true,
  });
  const cli = cliOf(profile);
  const read = cli?.adapter.hookReader?.(plan.place) ?? readHook;
  const observer = new Observer({ ...profile, ready: config.ready ?? profile.ready }, Date.now());
  let hooked = false;
  host.register(launchId, (payload) => {
    const { name, activity } = read(payload);
    hooked ||= name !== undefined;
    observer.takeHookCall(Date.now());
    // The command itself may hold a first prompt.
    return activity?.type === 'prompt' ? NO_PROMPT : {};
  });

  const terminal = host.adopt(
    await host.open({
      id: launchId,
      agent: PROBE,
      command: plan.command,
      cwd: place.cwd,
      env: plan.env,
      scrollback: 0,
      notes: {},
    }),
  );
  let exit: Look | undefined;
  terminal.on('status', (report) => observer.takeReport(report));
  terminal.on('exit', (code) => {
    exit = { state: 'exited', signal: 'process', reason: `exit code ${code}`, composer: 'none', typed: '' };
  });
  const look = (): Look => exit ?? observer.look(terminal.screen(), Date.now(), terminal.lastOutputAt);
  const trial = { terminal, look, hooked: () => hooked };
  try {
    const start = await reachPrompt(trial);
    if (start.level !== 'ok') return [start];
    const diagnoses = [start, await echo(trial)];
    if (!cli?.adapter.hooksAtStart) return diagnoses;
    if (await holdsWithin(PATIENCE.hook, trial.hooked)) return [...diagnoses, ok("live: it calls kickmux's hooks")];
    const { level, text, mend } = cli.checks.hooks(candidateOf(config.command, place));
    const cause = level === 'ok' ? '' : `: ${text}`;
    return [...diagnoses, problem(`live: it calls no hook${cause}`, mend ?? 'see that its launcher passes options on')];
  } finally {
    await endProcesses({ marker: launchId, leader: terminal.pid });
    terminal.dispose();
  }
}

async function reachPrompt(trial: Trial): Promise<Diagnosis> {
  const isReady = ({ state, composer }: Look): boolean => isAtRest(state) && composer === 'empty';
  let look = trial.look();
  let since = Date.now();
  // A dialog may go by itself, and another may come after the first prompt, so either must stand a while.
  await holdsWithin(PATIENCE.start, () => {
    const before = look.state;
    look = trial.look();
    if (look.state !== before) since = Date.now();
    const stands = Date.now() > since + PATIENCE.settle;
    return look.state === 'exited' || (stands && (isReady(look) || look.state === 'blocked'));
  });
  if (isReady(look)) return ok(`live: it reaches its prompt, which is recognised (${look.signal})`);
  if (look.state === 'exited') return failure(trial, `it ended with ${look.reason}`, 'correct its command or settings');
  if (look.state === 'blocked')
    return failure(trial, `it stops at a dialog: ${look.reason}`, 'run `kickmux` once, and answer in its pane');
  const cause = look.composer === 'draft' ? 'its composer is not empty' : `no prompt is recognised (${look.reason})`;
  return failure(trial, cause, 'undo the setting that changes its screen, or give it a profile that knows this one');
}

/** Enter is never pressed. */
async function echo(trial: Trial): Promise<Diagnosis> {
  const keys = trial.terminal.screen().bracketedPaste ? `\x1b[200~${PROBE}\x1b[201~` : PROBE;
  await holdsWithin(PATIENCE.echo, () => trial.look().composer === 'empty' && trial.terminal.writeIfUnchanged(keys));
  return (await holdsWithin(PATIENCE.echo, () => trial.look().typed.includes(PROBE)))
    ? ok('live: what is typed to it can be read back')
    : failure(trial, 'what is typed to it does not show in its composer', 'undo the setting that changes its input');
}

function failure({ terminal }: Trial, cause: string, mend: string): Diagnosis {
  return { ...problem(`live: ${cause}`, mend), screen: lastLines(terminal.text(), SCREEN_LINES) };
}

async function holdsWithin(patience: number, condition: () => boolean | Promise<boolean>): Promise<boolean> {
  for (const giveUpAt = Date.now() + patience; !(await condition()); await sleep(POLL))
    if (Date.now() > giveUpAt) return false;
  return true;
}
