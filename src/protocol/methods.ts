import type { Installation } from '../common/installation.ts';
import type { JournalEvent } from './events.ts';
import type { InboxMethods } from './inbox.ts';
import type { ForAgent, InspectionMethods } from './inspection.ts';
import type { AgentReply, AgentRequest } from './requests.ts';
import type { Status } from './status.ts';
import type { TaskMethods } from './tasks.ts';
import type { ViewNotifications } from './view.ts';

export const PROTOCOL_VERSION: number = 1;

/** Launched agents get the environment of the command that asked for them. It is never stored. */
interface WithEnvironment {
  env?: Record<string, string | undefined>;
}

export interface LaunchResult {
  started: string[];
  /** One line for each agent that could not start. */
  failures: string[];
  /** What else a reload did or put off. */
  notes: string[];
  /** Saved state that could not be read. */
  warnings?: string[];
}

export interface Methods extends InboxMethods, InspectionMethods, TaskMethods {
  /** A server from before the host was split off names no `hostPid`. */
  hello(params: { protocol: number; pane?: string }): { version: string; pid: number; hostPid?: number };
  /** Makes way for the caller's supervisor, unless that is the one that runs. Later calls go to the new one. */
  upgrade(params: Installation): { upgraded: boolean };
  status(params: null): Status;
  /** Starts the `status` and `event` notifications, and returns the latest events. */
  subscribe(params: { recent: number }): { status: Status; events: JournalEvent[] };
  /** With `once`, agents that were closed since the first `up` stay closed. With `fresh`, all start anew. */
  up(params: WithEnvironment & { configFile?: string; once?: boolean; fresh?: boolean }): LaunchResult;
  /** Resumes the agents that a crashed server left. */
  revive(params: null): null;
  /** Unless the person `named` this file, a server that has a config file keeps to its own. */
  reload(params: WithEnvironment & { configFile?: string; named?: boolean }): LaunchResult;
  down(params: null): null;
  /** `command` is a list of arguments, or a command line to split. With no name, one is made from the command. */
  add(
    params: WithEnvironment & {
      name?: string;
      command: string | string[];
      cwd?: string;
      prompt?: string;
      profile?: string;
      automode?: boolean;
      worktree?: boolean;
      check?: string;
      setup?: string;
      reuse?: boolean;
    },
  ): { name: string };
  close(params: ForAgent): null;
  capture(params: ForAgent & { scrollback?: boolean }): { agent: string; text: string };
  send(params: ForAgent & { text: string; asCommand?: boolean; asTask?: boolean }): { agent: string; id: string };
  /** To every agent that has not ended. */
  sendAll(params: { text: string; asCommand?: boolean; asTask?: boolean }): { agent: string; id: string }[];
  /** Forces a mechanism. `restart` goes through a handoff, and `restartNow` does not wait for one. */
  force(params: ForAgent & WithEnvironment & { what: 'kick' | 'refresh' | 'improve' | 'restart' | 'restartNow' }): {
    text: string;
  };
  /** With no `on`, these two toggle. */
  automode(params: ForAgent & { on?: boolean }): { on: boolean };
  pause(params: { on?: boolean }): { on: boolean };
  request(params: ForAgent & { request: AgentRequest }): AgentReply;
  setTab(params: { tab: string; state: 'busy' | 'idle' }): null;
}

export interface Notifications extends ViewNotifications {
  status: Status;
  event: JournalEvent;
  /** The server is stopping on purpose, so clients do not reconnect. */
  stopping: null;
  /** Another supervisor has taken over, and knows nothing of this client's subscription. */
  resubscribe: null;
}
