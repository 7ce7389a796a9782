import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Profile } from '../../clis/profile.ts';
import type { Conversation } from '../../clis/session.ts';
import type { ServerPaths } from '../../common/server-paths.ts';
import type { AgentConfig } from '../../config/schema.ts';
import type { Exit, Mark, Spent } from '../../core/rules/rule.ts';
import type { RuleMemory } from '../../core/rules/supervise.ts';
import type { LessonSession } from '../../lessons/injection.ts';
import { readState } from '../../store/state-file.ts';
import type { OutboxState } from '../delivery/outbox.ts';

/** What an agent is, as its config says. */
export interface AgentSpec {
  name: string;
  config: AgentConfig;
  profile: Profile;
  /** From the config file, not from `kickmux add`. */
  configured: boolean;
}

export interface Handoff {
  text: string;
  writtenAt: number;
  /** Its copy in the archive. */
  archive: string;
  /** Handoffs that came while this one was fresh. */
  addenda: string[];
}

export interface Worktree {
  /** The folder that the config names, in the repository that the worktree belongs to. */
  origin: string;
  folder: string;
  branch: string;
}

/** One context, from a start to a handoff or the end. */
export interface Context {
  /** Its name in the ledger. */
  id: string;
  startedAt: number;
  lessons: LessonSession;
  conversation?: Conversation;
  /** A turn was running when the state was last saved. */
  inTurn: boolean;
  compactions: number;
  /** The archived handoff that it began with. */
  inherited?: string;
  /** The handoff that it has written. */
  handoff?: Handoff;
  restartAsked: boolean;
}

/** All that must outlive the server. */
export interface SavedAgent extends AgentSpec {
  /** False after `down`: only its undelivered messages are kept. */
  active: boolean;
  /** Its place in the agent bar. */
  addedAt: number;
  /** Its name under `.kickmux/`. */
  slot: string;
  cwd: string;
  worktree?: Worktree;
  /** The markers of its CLI's and its done check's processes. */
  launchId?: string;
  checkId?: string;
  task?: string;
  /** The person's switch outranks the config, and both outrank a handoff's flag. */
  automode: { switched?: boolean; flagged?: boolean };
  mark: Mark | null;
  spent: Spent;
  cost: number | null;
  exit: (Exit & { reason: string }) | null;
  retired: boolean;
  wasEverReady: boolean;
  /** The handoff file as it was last dealt with. */
  handoffSeen?: string;
  context: Context;
  rules: RuleMemory;
  outbox: OutboxState;
}

export function agentFile(paths: ServerPaths, name: string): string {
  return join(paths.state, 'agents', `${name}.json`);
}

export function savedAgents(paths: ServerPaths): SavedAgent[] {
  const folder = join(paths.state, 'agents');
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return files.flatMap((name) => readState<SavedAgent>(join(folder, name)) ?? []).sort((a, b) => a.addedAt - b.addedAt);
}
