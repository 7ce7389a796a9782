import type { ServerPaths } from '../common/server-paths.ts';
import type { LessonLibrary } from '../lessons/library.ts';
import type { SkillLibrary } from '../skills/library.ts';
import type { Journal } from '../store/journal.ts';
import type { SavedServer } from '../store/server-file.ts';
import type { TabPool } from '../tabs/pool.ts';
import type { AgentRunner } from './agent/runner.ts';
import type { BacklogRunner } from './backlog/runner.ts';
import type { Clock } from './clock.ts';
import type { HostLink } from './host-link.ts';

/** What all the agents of one server share. */
export interface Services {
  readonly root: string;
  /** The id of the headless run, if this is one. */
  readonly run: string | undefined;
  readonly paths: ServerPaths;
  readonly saved: SavedServer;
  readonly agents: Map<string, AgentRunner>;
  readonly clock: Clock;
  readonly journal: Journal;
  /** State files that could not be read, until `up` has told the person. */
  readonly unreadable: Set<string>;
  readonly host: HostLink;
  readonly tabs: TabPool;
  /** Holds the `kickmux` that agents call. */
  readonly binDir: string;
  readonly requestFolder: string;
  /** The backlog that is being worked through. */
  backlog?: BacklogRunner | undefined;
  skills: SkillLibrary;
  lessons: LessonLibrary;
  save(): void;
  /** Something that `status` shows has changed. */
  changed(): void;
}
