import type { AgentBarProps } from '../../components/agent-bar.tsx';
import { badgeOf } from '../../components/badge.ts';
import type { UiState } from './store.ts';

export function barProps({ size, status, focused, caption }: UiState): AgentBarProps {
  const agents = status.agents.map((agent) => ({ name: agent.name, badge: badgeOf(agent) }));
  return { width: size.cols, agents, focused, paused: status.server.paused, waiting: status.inbox.length, caption };
}
