import { isDeepStrictEqual } from 'node:util';
import { outsidePane } from '../common/environment.ts';
import { UsageError, UserError } from '../common/errors.ts';
import { VERSION } from '../package.ts';
import { PROTOCOL_VERSION } from '../protocol/methods.ts';
import type { Params, Peer } from '../protocol/peer.ts';
import { adHocSpec } from './accept-config.ts';
import type { Agent } from './agent/agent.ts';
import { checkReach, serveRequest } from './agent/requests.ts';
import { force, stepIn, switchAutomode } from './agent/steering.ts';
import { reload, up } from './apply-config.ts';
import { inboxItems } from './inbox/sources.ts';
import { replyTo } from './request-folder.ts';
import { addAgent, agentNamed, closeAgent } from './roster.ts';
import type { Server } from './server.ts';
import type { Services } from './services.ts';
import { serverStatus } from './status.ts';

/** Answers one client. A client inside an agent's pane can look at everything, but has only that agent's rights. */
export function serveClient(server: Server, peer: Peer): void {
  const { services } = server;
  const { journal } = services;
  let pane: string | undefined;

  const named = (agent: string | undefined): Agent => agentNamed(services, agent ?? pane);
  const reachable = (agent: string | undefined): Agent => {
    const target = named(agent);
    if (pane) checkReach(named(pane), target.saved.name);
    return target;
  };
  const asPerson = (what: string, env?: Params<'up'>['env']): void => {
    if (pane) throw new UserError(`${what} is for the person; run it outside ${pane}'s pane`);
    if (server.stopping) throw new UserError('the server is stopping; try again');
    if (!env) return;
    Object.assign(process.env, outsidePane(env));
    journal.redactor.learn(env);
  };

  peer.handle('hello', (params) => {
    if (params.protocol !== PROTOCOL_VERSION) {
      throw new UserError(
        `the running server is kickmux ${VERSION}, which speaks another protocol; stop it with \`kill ${process.pid}\` and start again`,
      );
    }
    pane = params.pane;
    return { version: VERSION, pid: process.pid };
  });
  peer.handle('status', () => serverStatus(services));
  peer.handle('subscribe', ({ recent }) => {
    server.subscribers.add(peer);
    return {
      status: serverStatus(services),
      events: journal.recent.slice(Math.max(0, journal.recent.length - recent)),
    };
  });
  peer.handle('capture', ({ agent, scrollback = false }) => {
    const { saved, launch } = named(agent);
    return { agent: saved.name, text: launch?.session.terminal.text(scrollback) ?? '' };
  });

  peer.handle('inbox', () => ({ items: inboxItems(services) }));

  peer.handle('up', ({ env, configFile, once = false }) => {
    asPerson('starting agents', env);
    return up(services, configFile ?? services.saved.configFile, once);
  });
  peer.handle('reload', ({ env, configFile, named }) => {
    asPerson('reloading', env);
    return reload(services, named ? configFile : (services.saved.configFile ?? configFile));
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
    asPerson('adding an agent', params.env);
    return add(services, params);
  });
  peer.handle('close', async ({ agent }) => {
    asPerson('closing an agent');
    await closeAgent(named(agent), 'it was closed', { keepMessages: false });
    return null;
  });
  peer.handle('automode', ({ agent, on }) => {
    asPerson('the automode switch');
    const target = named(agent);
    switchAutomode(target, on ?? !target.automode);
    return { on: target.automode };
  });
  peer.handle('pause', ({ on = !services.saved.paused }) => {
    asPerson('pausing');
    const now = services.clock.now();
    const { pausedAt = now } = services.saved;
    Object.assign(services.saved, { paused: on, pausedAt: on ? pausedAt : undefined });
    services.save();
    journal.record(on ? 'server.paused' : 'server.resumed');
    for (const agent of services.agents.values()) {
      const { spent } = agent.saved;
      // The pause does not count against the time budget.
      if (!on) spent.since += now - Math.max(pausedAt, spent.since);
      agent.supervise();
    }
    services.changed();
    return { on };
  });

  peer.handle('send', ({ agent, text, asCommand }) => {
    if (asCommand) asPerson('--as-command');
    if (!text.trim()) throw new UsageError('the message is empty');
    if (agent === undefined && services.agents.has(text))
      throw new UsageError(`there is no message for ${text}; give it after the name, or - for standard input`);
    const target = reachable(agent);
    const { saved } = target;
    // An agent's message is a nudge, so that budgets and pauses apply to it.
    const id = target.entrust({ kind: pane ? 'nudge' : 'send', text, wakes: true, asCommand });
    if (!pane) {
      if (!asCommand) saved.task ??= text;
      stepIn(target, { reopens: !asCommand });
    }
    return { agent: saved.name, id };
  });
  peer.handle('force', ({ agent, what }) => ({ text: force(reachable(agent), what, !pane) }));
  peer.handle('request', ({ agent, request }) =>
    replyTo(() => serveRequest(services, request, { agent: pane ?? agent, fromPane: pane !== undefined })),
  );
  peer.handle('setTab', ({ tab, state }) => {
    if (pane && !named(pane).saved.config.tabs.includes(tab))
      throw new UserError(`${tab} is not one of ${pane}'s tabs`);
    services.tabs.set(tab, state);
    return null;
  });
  services.panes.serve(peer);
}

async function add(services: Services, params: Params<'add'>): Promise<{ name: string }> {
  const { agents, saved, root } = services;
  const spec = adHocSpec(root, params, [...agents.keys(), ...Object.keys(saved.config.agents)]);
  const twin = [...agents.values()].find(
    (agent) =>
      !agent.saved.exit &&
      agent.saved.config.cwd === spec.config.cwd &&
      isDeepStrictEqual(agent.saved.config.command, spec.config.command),
  );
  if (params.reuse && twin) return { name: twin.saved.name };
  const failure = await addAgent(services, spec);
  if (!failure) return { name: spec.name };
  await closeAgent(agentNamed(services, spec.name), 'it could not start', { keepMessages: true });
  throw new UserError(failure);
}
