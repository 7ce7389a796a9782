import type { Command } from 'commander';
import type { CommandLine } from './words.ts';

/** Builds the whole command line. It is handed in, since a command that imported it would close a circle. */
export type CreateProgram = (line: CommandLine) => Promise<Command>;

export interface CommandEntry {
  summary: string;
  load(): Promise<{ define(command: Command, createProgram?: CreateProgram): void }>;
}

/** Commands that only talk to a running server. All that they import is parsed at every start, so keep it small. */
export const QUICK_COMMANDS = {
  status: { summary: 'Show what every agent and tab is doing', load: () => import('./commands/status.ts') },
  capture: { summary: "Print an agent's screen as text", load: () => import('./commands/capture.ts') },
  wait: { summary: 'Block until an agent is in a state', load: () => import('./commands/wait.ts') },
  send: { summary: 'Queue a message for an agent', load: () => import('./commands/send.ts') },
  kick: { summary: 'Tell an agent to take its next action now', load: () => import('./commands/force.ts') },
  refresh: { summary: "Send an agent its skills' digests now", load: () => import('./commands/force.ts') },
  improve: { summary: 'Ask an agent for learned tactics now', load: () => import('./commands/force.ts') },
  restart: { summary: 'Restart an agent through a handoff', load: () => import('./commands/force.ts') },
  automode: { summary: "Switch an agent's automode on or off", load: () => import('./commands/automode.ts') },
  pause: { summary: 'Pause all automation', load: () => import('./commands/pause.ts') },
  ask: {
    summary: 'Put a question to a helper tab; the answer comes as a nudge',
    load: () => import('./commands/ask.ts'),
  },
  nudge: { summary: 'Send an agent a nudge', load: () => import('./commands/nudge.ts') },
  handoff: {
    summary: 'Save a handoff; the agent restarts when its turn ends',
    load: () => import('./commands/handoff.ts'),
  },
  done: {
    summary: 'Say that the task is finished, which runs the done check',
    load: () => import('./commands/done.ts'),
  },
  inbox: { summary: 'Show everything that waits for you', load: () => import('./commands/inbox.ts') },
  answer: { summary: 'Allow, deny or reply to what an agent asks', load: () => import('./commands/answer.ts') },
  blocked: { summary: 'Say what only the person can decide', load: () => import('./commands/blocked.ts') },
  tab: { summary: 'Report on an external tab', load: () => import('./commands/tab.ts') },
} satisfies Record<string, CommandEntry>;
