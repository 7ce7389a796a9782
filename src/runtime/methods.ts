import { isDeepStrictEqual } from 'node:util';
import { UsageError, UserError } from '../common/errors.ts';
import { isOwnShell } from '../core/agent/own-shell.ts';
import { exitOf, isAutomode } from '../core/agent/state.ts';
import { takesInstructions } from '../core/messages/prompts.ts';
import { VERSION } from '../package.ts';
import { PROTOCOL_VERSION } from '../protocol/methods.ts';
import type { Params, Peer } from '../protocol/peer.ts';
import { adHocSpec } from './accept-config.ts';
import { checkReach, serveRequest } from './agent/requests.ts';
import type { AgentRunner } from './agent/runner.ts';
import { reload, up } from './apply-config.ts';
import { giveOrder } from './backlog/desk.ts';
import { extendOwnEnvironment } from './environments.ts';
import { serveInspection, textAboveScreen } from './inspection.ts';
import { replyTo } from './request-folder.ts';
import { addAgent, agentNamed, agentsLeftBehind, closeAgent, restoreAgent, resume } from './roster.ts';
import type { Server } from './server.ts';
import type { Services } from './services.ts';
import { serverStatus } from './status.ts';

/** Answers one client. A client inside an agent's pane can look at everything, but has only that agent's rights. */
export function serveClient(server: Server, peer: Peer): void {
  const { services } = server;
  const { journal } = services;
  let pane: string | undefined;

  const named = (agent: string | undefined): AgentRunner => agentNamed(services, agent ?? pane);
  const reachable = (agent: string | undefined): AgentRunner => {
    const target = named(agent);
    if (pane) checkReach(named(pane), target.state.name);
    return target;
  };
  const asPerson = (what: string, env?: Params<'up'>['env']): void => {
    if (pane) throw new UserError(`${what} is for the person; run it outside ${pane}'s pane`);
    if (server.stopping) throw new UserError('the server is stopping; try again');
    if (env) extendOwnEnvironment(services, env);
  };

  peer.handle('hello', (params) => {
    if (params.protocol !== PROTOCOL_VERSION) {
      throw new UserError(
        `the running server is kickmux ${VERSION}, which speaks another protocol; stop it with \`kill ${process.pid}\` and start again`,
      );
    }
    pane = params.pane;
    return { version: VERSION, pid: process.pid, hostPid: services.host.pid };
  });
  peer.handle('upgrade', (installed) => {
    asPerson('reloading');
    return { upgraded: server.makeWayFor(installed) };
  });
  peer.handle('status', () => serverStatus(services));
  peer.handle('subscribe', ({ recent }) => {
    server.subscribers.add(peer);
    return {
      status: serverStatus(services),
      events: journal.recent.slice(Math.max(0, journal.recent.length - recent)),
    };
  });
  peer.handle('capture', async ({ agent, scrollback = false }) => {
    const { state, launch } = named(agent);
    // It may show what an agent's own rules keep from it.
    if (pane && isOwnShell(state)) asPerson('reading their own shell');
    const text = (await launch?.session.terminal.capture(scrollback)) ?? '';
    return { agent: state.name, text: (scrollback && !pane ? await textAboveScreen(named(agent)) : '') + text };
  });
  serveInspection(services, peer, { named, asPerson });
  peer.handle('seen', ({ agent, turnEndedAt }) => {
    asPerson('marking a turn as seen');
    const kept = Object.entries(services.saved.seenUntil ?? {}).filter(([name]) => services.agents.has(name));
    services.saved.seenUntil = { ...Object.fromEntries(kept), [agent]: turnEndedAt - services.clock.offset + 1 };
    services.changed();
    services.save();
    return null;
  });

  peer.handle('inbox', async (params) => ({ items: await server.inbox.list(params, pane !== undefined) }));
  peer.handle('answer', (params) => {
    asPerson('answering');
    return server.inbox.answer(params, params.by === 'screen' ? 'screen' : 'shell');
  });

  peer.handle('up', ({ env, configFile, once, fresh }) => {
    asPerson('starting agents', env);
    return up(services, configFile ?? services.saved.configFile, { once, fresh, env });
  });
  peer.handle('reload', ({ env, configFile, named }) => {
    asPerson('reloading', env);
    return reload(services, named ? configFile : (services.saved.configFile ?? configFile), env);
  });
  peer.handle('revive', async () => {
    asPerson('reviving');
    await server.revive();
    return null;
  });
  peer.handle('down', async () => {
    if (!server.stopping) asPerson('stopping everything');
    await server.stop('kickmux was stopped');
    return null;
  });
  peer.handle('add', (params) => {
    asPerson('adding an agent');
    return add(services, params);
  });
  peer.handle('task', (order) => {
    asPerson(`\`task ${order.do}\``);
    return giveOrder(services, order);
  });
  peer.handle('close', async ({ agent }) => {
    asPerson('closing an agent');
    await closeAgent(named(agent), 'it was closed', { keepMessages: false });
    return null;
  });
  peer.handle('automode', ({ agent, on }) => {
    asPerson('the automode switch');
    const target = named(agent);
    target.dispatch({ type: 'automodeSwitched', on: on ?? !isAutomode(target.state) });
    return { on: isAutomode(target.state) };
  });
  peer.handle('pause', ({ on = !services.saved.paused }) => {
    asPerson('pausing');
    services.saved.paused = on;
    services.save();
    journal.record(on ? 'server.paused' : 'server.resumed');
    for (const agent of services.agents.values()) agent.dispatch({ type: 'tick' });
    services.changed();
    return { on };
  });

  const send = (target: AgentRunner, { text, asCommand, asTask }: Params<'send'>): { agent: string; id: string } => {
    if (asCommand || asTask) asPerson(asTask ? '--task' : '--as-command');
    if (asCommand && asTask) throw new UsageError('a command cannot be a task; give --task or --as-command');
    if (!text.trim()) throw new UsageError('the message is empty');
    // An agent's message is a nudge, so that budgets and pauses apply to it.
    const id = target.accept(pane ? { type: 'nudged', text } : { type: 'personSent', text, asCommand, asTask });
    return { agent: target.state.name, id };
  };
  peer.handle('send', (params) => {
    if (params.agent === undefined && services.agents.has(params.text))
      throw new UsageError(`there is no message for ${params.text}; give it after the name, or - for standard input`);
    return send(reachable(params.agent), params);
  });
  peer.handle('sendAll', (params) => {
    asPerson('--all');
    // A plain program, such as a shell or a dev server, would run the words as a command.
    const targets = [...services.agents.values()].filter(
      ({ state }) => state.lifecycle.phase !== 'retired' && (takesInstructions(state) || state.config.ready),
    );
    if (targets.length === 0) throw new UserError('no agent is running');
    return targets.map((target) => send(target, params));
  });
  peer.handle('force', ({ agent, what, env = process.env }) => {
    const target = reachable(agent);
    if (!pane && what.startsWith('restart') && target.environmentIsLost) target.takeEnvironment(env);
    return { text: target.dispatch({ type: 'forced', what, byPerson: !pane }) ?? '' };
  });
  peer.handle('request', ({ agent, request }) =>
    replyTo(() => serveRequest(services, request, { agent: pane ?? agent, fromPane: pane !== undefined })),
  );
  peer.handle('setTab', ({ tab, state }) => {
    if (pane && !named(pane).state.config.tabs.includes(tab))
      throw new UserError(`${tab} is not one of ${pane}'s tabs`);
    services.tabs.set(tab, state);
    return null;
  });
}

async function add(services: Services, params: Params<'add'>): Promise<{ name: string }> {
  const { agents, saved, root } = services;
  const left = agentsLeftBehind(services);
  const known = [...[...agents.values()].map(({ state }) => state), ...left];
  const spec = adHocSpec(root, params, [...known.map(({ name }) => name), ...Object.keys(saved.config.agents)]);
  const twin = known.find(
    (agent) =>
      !exitOf(agent) &&
      agent.config.cwd === spec.config.cwd &&
      isDeepStrictEqual(agent.config.command, spec.config.command),
  );
  if (params.reuse && twin) {
    const stored = left.find((agent) => agent === twin);
    if (stored)
      await resume(restoreAgent(services, stored, { given: params.env ?? process.env }), 'the server had stopped');
    return { name: twin.name };
  }
  const failure = await addAgent(services, spec, params.env);
  if (!failure) return { name: spec.name };
  await closeAgent(agentNamed(services, spec.name), 'it could not start', { keepMessages: true });
  throw new UserError(failure);
}
