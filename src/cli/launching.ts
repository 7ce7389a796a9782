import { resolve } from 'node:path';
import { UsageError, UserError } from '../common/errors.ts';
import type { Project } from '../common/project.ts';
import { greet } from '../protocol/dial.ts';
import type { LaunchResult } from '../protocol/methods.ts';
import type { Peer } from '../protocol/peer.ts';
import { CANNOT_START } from '../protocol/status.ts';
import { ensureServer, paneAgent } from './connect.ts';
import { warn } from './helpers.ts';

/** Runs `launch` on the project's server, starting one if need be. A server that a failure leaves empty is stopped. */
export async function withServer<Result>(project: Project, launch: (peer: Peer) => Promise<Result>): Promise<Result> {
  const peer = await greet(await ensureServer(project), paneAgent(project));
  try {
    return await launch(peer);
  } catch (error) {
    const { agents, tabs, backlog } = await peer.call('status', null);
    if (
      !backlog &&
      agents.every(({ pid, exitCode }) => pid === null && exitCode === CANNOT_START) &&
      tabs.every(({ state }) => state !== 'busy')
    )
      await peer.call('down', null);
    throw error;
  } finally {
    peer.close();
  }
}

/** Starts the configured agents. It fails only if none is left running. */
export function startConfigured(project: Project, once: boolean, fresh: boolean = false): Promise<LaunchResult> {
  return withServer(project, async (peer) => {
    const result = await peer.call('up', { configFile: project.configFile, env: process.env, once, fresh });
    for (const warning of result.warnings ?? []) warn(warning);
    const { agents, backlog } = await peer.call('status', null);
    if (agents.length === 0 && !backlog) throw noAgents(project);
    const hopeless = !backlog && result.failures.length > 0 && result.failures.length >= agents.length;
    for (const failure of hopeless ? result.failures.slice(0, -1) : result.failures) warn(failure);
    if (hopeless) throw new UserError(result.failures.at(-1) as string);
    return result;
  });
}

export function noAgents({ root, configFile }: Project): UsageError {
  return new UsageError(
    configFile
      ? `${configFile}: it names no agents`
      : `no kickmux.yaml in ${root}; write one with \`kickmux init\`, or give a command: \`kickmux -- claude\``,
  );
}

/** An agent from the command line works in the caller's folder. */
export function adHocAgent(command: string[]): { command: string[]; cwd: string; env: NodeJS.ProcessEnv } {
  return { command, cwd: resolve('.'), env: process.env };
}
