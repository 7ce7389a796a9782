import { mkdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { AgentSession } from '../../clis/session.ts';
import { outsidePane } from '../../common/environment.ts';
import { UserError } from '../../common/errors.ts';
import { findProgram } from '../../common/find-program.ts';
import { randomId } from '../../common/ids.ts';
import { endProcesses, MARKER_VARIABLE, type ProcessTree } from '../../platform/process-tree.ts';
import { Courier } from '../delivery/courier.ts';
import type { Agent } from './agent.ts';

/** The environment of the agent's done check, and the base of its CLI's. */
export function agentEnvironment({ services, saved }: Agent): Record<string, string> {
  const env = { ...outsidePane(process.env), ...saved.config.env };
  return {
    ...env,
    PATH: [services.binDir, env.PATH].filter(Boolean).join(delimiter),
    KICKMUX_AGENT: saved.name,
    KICKMUX_DIR: services.root,
    ...(services.run && { KICKMUX_RUN: services.run }),
  };
}

/** One run of an agent's program, with the courier that serves it. */
export class Launch {
  readonly session: AgentSession;
  readonly courier: Courier;
  readonly tree: ProcessTree;
  private ending: Promise<void> | undefined;

  /** `prepare` runs before anything can be delivered. */
  constructor(agent: Agent, prepare: (session: AgentSession) => void) {
    const { services, saved } = agent;
    const { name, config, profile, cwd } = saved;
    const launchId = randomId(16);
    const env: Record<string, string> = {
      ...agentEnvironment(agent),
      [MARKER_VARIABLE]: launchId,
      KICKMUX_REQUESTS: services.requestFolder,
    };
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new UserError(`no such folder: ${cwd}`);
    const [program = ''] = config.command;
    if (!findProgram(program, cwd, env.PATH))
      throw new UserError(`no such program: ${program}${program.includes('/') ? ` (in ${cwd})` : ' (not on PATH)'}`);
    const launchDir = join(services.paths.state, 'launch', name);
    mkdirSync(launchDir, { recursive: true, mode: 0o700 });
    services.journal.redactor.learn(config.env);

    // Saved first, so that a server that dies in between can still find the processes.
    saved.launchId = launchId;
    agent.save();
    this.session = new AgentSession({
      profile,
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
      handoffFile: agent.handoffFile.path,
      hooks: services.hooks,
      resume: saved.context.conversation,
      fresh: saved.wasEverReady && !saved.context.conversation,
    });
    this.tree = { marker: launchId, leader: this.session.terminal.pid };
    prepare(this.session);
    this.courier = new Courier({
      session: this.session,
      outbox: agent.outbox,
      root: services.root,
      gate: (message) => agent.whyHeld(message),
    });
  }

  /** Stops listening and delivering at once, then ends the processes. The last screen stays until `session.dispose`. */
  end(): Promise<void> {
    if (!this.ending) {
      this.courier.dispose();
      this.session.removeAllListeners();
      this.ending = endProcesses(this.tree);
    }
    return this.ending;
  }
}
