import { VERSION } from '../package.ts';
import type { Status } from '../protocol/status.ts';
import { agentStatus } from './agent/status.ts';
import { inboxHeadlines } from './inbox/sources.ts';
import type { Services } from './services.ts';

export function serverStatus(services: Services): Status {
  const { root, saved, agents, tabs } = services;
  const all = [...agents.values()];
  const { prefix, keys } = saved.config;
  return {
    server: { pid: process.pid, version: VERSION, root, paused: saved.paused, prefix, keys },
    host: { pid: services.host.pid },
    agents: all.map(agentStatus),
    backlog: services.backlog?.status,
    inbox: inboxHeadlines(services),
    tabs: tabs.status().map((tab) => {
      const patience = all
        .filter(({ state: { config } }) => config.tabs.includes(tab.name))
        .map(({ state: { config } }) => config.kick.tabsIdle);
      return {
        ...tab,
        overdueAt: tab.state === 'idle' && patience.length > 0 ? tab.since + Math.min(...patience) : null,
      };
    }),
  };
}
