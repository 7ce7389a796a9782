import type { ServerPaths } from '../common/server-paths.ts';
import type { Config } from '../config/schema.ts';
import type { HookEndpoint } from '../host/hook-endpoint.ts';
import type { Panes } from '../host/view/panes.ts';
import type { LessonLibrary } from '../lessons/library.ts';
import type { SkillLibrary } from '../skills/library.ts';
import type { Journal } from '../store/journal.ts';
import type { TabPool } from '../tabs/pool.ts';
import type { Agent } from './agent/agent.ts';
import type { OwnLogs } from './agent/own-logs.ts';
import type { AgentSpec } from './agent/saved.ts';
import type { Clock } from './clock.ts';

/** What the server saves about itself. */
export interface SavedServer {
  /** The config that it last accepted. */
  config: Config;
  specs: AgentSpec[];
  configFile: string | undefined;
  /** The config's agents have been started once. */
  launched: boolean;
  paused: boolean;
  pausedAt?: number;
  clockOffset: number;
}

/** What all the agents of one server share. */
export interface Services {
  readonly root: string;
  /** The id of the headless run, if this is one. */
  readonly run: string | undefined;
  readonly paths: ServerPaths;
  readonly saved: SavedServer;
  readonly agents: Map<string, Agent>;
  readonly clock: Clock;
  readonly journal: Journal;
  readonly ownLogs: OwnLogs;
  readonly hooks: HookEndpoint;
  readonly panes: Panes;
  readonly tabs: TabPool;
  /** Holds the `kickmux` that agents call. */
  readonly binDir: string;
  readonly requestFolder: string;
  skills: SkillLibrary;
  lessons: LessonLibrary;
  save(): void;
  /** Something that `status` shows has changed. */
  changed(): void;
}
