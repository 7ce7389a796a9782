import { mkdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Activity } from '../../clis/activity.ts';
import { shellProfile } from '../../clis/detect/shell.ts';
import { AgentSession } from '../../clis/session.ts';
import { forAgents } from '../../common/environment.ts';
import { UserError } from '../../common/errors.ts';
import { findProgram } from '../../common/find-program.ts';
import { isOwnShell } from '../../core/agent/own-shell.ts';
import { reasonToHold } from '../../core/agent/step.ts';
import { endProcesses, MARKER_VARIABLE, type ProcessTree } from '../../platform/process-tree.ts';
import { Courier } from '../delivery/courier.ts';
import { watchDialogs } from '../inbox/agent-dialogs.ts';
import type { DialogDesk } from '../inbox/dialog-desk.ts';
import { readInherited } from './assembled-handoff.ts';
import { forgetShownLessons, guardCall, offerLessons } from './lessons.ts';
import type { AgentRunner } from './runner.ts';
import { worldOf } from './world.ts';

/** Enter, plain or under the kitty keyboard protocol. */
const ENTER = /\r|\x1b\[13(;\d+)?u/;
const ESCAPE = '\x1b';

/** The environment of the agent's done check, and the base of its CLI's. */
export function agentEnvironment({ services, state, environment }: AgentRunner): Record<string, string> {
  const env = { ...forAgents(environment), ...state.config.env };
  return {
    ...env,
    PATH: [services.binDir, env.PATH].filter(Boolean).join(delimiter),
    KICKMUX_AGENT: state.name,
    KICKMUX_DIR: services.root,
    ...(services.run && { KICKMUX_RUN: services.run }),
  };
}

/** One run of an agent's program, with the courier that serves it. */
export class Launch {
  readonly session: AgentSession;
  readonly courier: Courier;
  readonly dialogs: DialogDesk;
  readonly tree: ProcessTree;
  readonly #runner: AgentRunner;
  #ending: Promise<void> | undefined;

  constructor(runner: AgentRunner) {
    this.#runner = runner;
    const { services, state } = runner;
    const { name, config, profile, cwd, launchId = '' } = state;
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
    services.journal.redactor.learn(config.env);

    this.session = new AgentSession({
      profile: isOwnShell(state) ? shellProfile(profile) : profile,
      command: config.command,
      cwd,
      env,
      ready: config.ready,
      size: services.panes.sizeFor(name),
      scrollback: services.saved.config.scrollback,
      launchId,
      launchDir,
      binDir: services.binDir,
      root: services.root,
      handoffFile: runner.handoffFile.path,
      hooks: services.hooks,
      resume: state.context.conversation && { ...state.context.conversation },
      fresh: state.wasEverReady && !state.context.conversation,
    });
    this.dialogs = watchDialogs(runner, this.session);
    this.tree = { marker: launchId, leader: this.session.terminal.pid };
    const { resumed, terminal } = this.session;
    // Before the courier exists, so that nothing overtakes what a new or a resumed context must hear first.
    runner.dispatch({
      type: 'launched',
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
    runner.services.panes.attach(runner.state.name, session.terminal, (data, typed) => {
      if (this.#ending) return;
      this.courier.personInput(data, typed);
      if (typed) runner.dispatch({ type: 'personTyped', enter: ENTER.test(data.toString()) });
    });
    runner.dispatch({ type: 'observed', observation: session.observation });
  }

  /** In a dialog that opened just now, Esc declines, so it can approve nothing. */
  interrupt(): void {
    if (!this.#ending && this.session.look().state === 'working') this.session.terminal.write(ESCAPE);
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
