import { mkdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Activity } from '../../clis/activity.ts';
import { shellProfile } from '../../clis/detect/shell.ts';
import type { Profile } from '../../clis/profile.ts';
import { AgentSession } from '../../clis/session.ts';
import { forAgents } from '../../common/environment.ts';
import { UserError } from '../../common/errors.ts';
import { findProgram } from '../../common/find-program.ts';
import { isOwnShell } from '../../core/agent/own-shell.ts';
import type { Agent } from '../../core/agent/state.ts';
import { reasonToHold } from '../../core/agent/step.ts';
import { endProcesses, MARKER_VARIABLE, type ProcessTree } from '../../platform/process-tree.ts';
import type { HeldTerminal } from '../../protocol/link.ts';
import { Courier } from '../delivery/courier.ts';
import { digestOf, whyItWaits } from '../environments.ts';
import type { HostLink } from '../host-link.ts';
import { watchDialogs } from '../inbox/agent-dialogs.ts';
import type { DialogDesk } from '../inbox/dialog-desk.ts';
import { readInherited } from './assembled-handoff.ts';
import { forgetShownLessons, guardCall, offerLessons } from './lessons.ts';
import type { AgentRunner } from './runner.ts';
import { worldOf } from './world.ts';

const ESCAPE = '\x1b';
/** A spinner may turn between a look and its key. */
const INTERRUPT_TRIES = 50;

/** The environment of the agent's done check, and the base of its CLI's. */
export function agentEnvironment({ services, state, environment }: AgentRunner): Record<string, string> {
  if (!environment) throw new UserError(whyItWaits(state.name));
  const env = { ...forAgents(environment), ...state.config.env };
  return {
    ...env,
    PATH: [services.binDir, env.PATH].filter(Boolean).join(delimiter),
    KICKMUX_AGENT: state.name,
    KICKMUX_DIR: services.root,
    ...(services.run && { KICKMUX_RUN: services.run }),
  };
}

/** Has the host start the launch that the agent's state names. */
export function openTerminal(runner: AgentRunner): Promise<HeldTerminal> {
  const { services, state } = runner;
  const { name, config, cwd, launchId = '' } = state;
  const env: Record<string, string> = {
    ...(isOwnShell(state)
      ? { ...forAgents(agentEnvironment(runner)), KICKMUX_SHELL: services.root }
      : { ...agentEnvironment(runner), KICKMUX_REQUESTS: services.requestFolder }),
    [MARKER_VARIABLE]: launchId,
  };
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new UserError(`no such folder: ${cwd}`);
  const [program = ''] = config.command;
  if (!findProgram(program, cwd, env.PATH))
    throw new UserError(`no such program: ${program}${program.includes('/') ? ` (in ${cwd})` : ' (not on PATH)'}`);
  const launchDir = join(services.paths.state, 'launch', name);
  mkdirSync(launchDir, { recursive: true, mode: 0o700 });

  return AgentSession.open({
    agent: name,
    profile: profileOf(state),
    command: config.command,
    cwd,
    env,
    ready: config.ready,
    scrollback: services.saved.config.scrollback,
    launchId,
    launchDir,
    binDir: services.binDir,
    root: services.root,
    handoffFile: runner.handoffFile.path,
    host: services.host,
    resume: state.context.conversation && { ...state.context.conversation },
    fresh: state.wasEverReady && !state.context.conversation,
  });
}

/** Ends a launch that no agent has a use for. */
export async function discardTerminal(host: HostLink, held: HeldTerminal): Promise<void> {
  await endProcesses(treeOf(held));
  host.discard(held);
}

function profileOf(state: Agent): Profile {
  return isOwnShell(state) ? shellProfile(state.profile) : state.profile;
}

function treeOf({ id, pid, exited }: HeldTerminal): ProcessTree {
  return { marker: id, leader: exited ? undefined : pid };
}

/** One run of an agent's program, with the courier that serves it. */
export class Launch {
  readonly session: AgentSession;
  readonly courier: Courier;
  readonly dialogs: DialogDesk;
  readonly tree: ProcessTree;
  readonly #runner: AgentRunner;
  #ending: Promise<void> | undefined;

  constructor(runner: AgentRunner, held: HeldTerminal) {
    this.#runner = runner;
    const { services, state } = runner;
    services.journal.redactor.learn(state.config.env);
    this.session = new AgentSession(services.host, held, { profile: profileOf(state), ready: state.config.ready });
    this.dialogs = watchDialogs(runner, this.session);
    this.tree = treeOf(held);
    const { resumed, terminal } = this.session;
    // Before the courier exists, so that nothing overtakes what a new or a resumed context must hear first.
    if (state.lifecycle.phase === 'starting')
      runner.dispatch({
        type: 'launched',
        environmentDigest: runner.environment && digestOf(runner.environment),
        resumed,
        pid: terminal.pid,
        inherited: resumed ? undefined : readInherited(state),
      });
    this.courier = new Courier({
      session: this.session,
      outbox: runner.outbox,
      root: services.root,
      gate: (message) => reasonToHold(runner.state, message, worldOf(runner)),
    });
  }

  /** Turns what the CLI and the person do into events. */
  begin(): void {
    const runner = this.#runner;
    const { session } = this;
    session.on('observation', (observation) => {
      if (observation.state === 'exited') return;
      runner.handoffFile.look();
      runner.dispatch({ type: 'observed', observation });
    });
    session.on('activity', (activity) => this.#onActivity(activity));
    session.guard = (call, bySubagent) => guardCall(runner, call, bySubagent);
    session.on('exit', (code) => {
      runner.handoffFile.look();
      runner.dispatch({ type: 'exited', code });
    });
    session.on('pressed', (enter) => runner.dispatch({ type: 'personTyped', enter }));
    runner.dispatch({ type: 'observed', observation: session.observation });
  }

  /** Presses Esc, at a screen that shows a running turn. */
  async interrupt(): Promise<void> {
    const { session } = this;
    for (let tries = 0; tries < INTERRUPT_TRIES && !this.#ending && session.look().state === 'working'; tries++)
      if (await session.terminal.writeIfUnchanged(ESCAPE)) return;
  }

  /** Stops listening and delivering at once, then ends the processes. The last screen stays until `session.dispose`. */
  end(): Promise<void> {
    if (!this.#ending) {
      this.#ending = endProcesses(this.tree);
      this.courier.dispose();
      this.dialogs.end();
      this.session.removeAllListeners();
    }
    return this.#ending;
  }

  #onActivity(activity: Activity): void {
    const runner = this.#runner;
    if (activity.type === 'compacted') forgetShownLessons(runner);
    // The feed goes on changing its own object.
    const told =
      activity.type === 'conversation' ? { ...activity, conversation: { ...activity.conversation } } : activity;
    runner.dispatch({ type: 'acted', activity: told, timely: this.session.feed?.hooked ?? false });
    if (!('text' in activity) || (activity.type === 'prompt' && activity.own)) return;
    runner.recentSteps.add(activity);
    offerLessons(runner, activity);
  }
}
