import { createStore, type StoreApi } from 'zustand/vanilla';
import type { JournalEvent } from '../protocol/events.ts';
import type { InboxItem } from '../protocol/inbox.ts';
import type { ConversationMatch } from '../protocol/inspection.ts';
import { type Bindings, resolveBindings } from '../protocol/keys.ts';
import type { Result } from '../protocol/peer.ts';
import type { ProjectList } from '../protocol/projects.ts';
import type { AgentStatus, Status } from '../protocol/status.ts';
import type { PaneState } from '../protocol/view.ts';
import type { LogFilter } from './log-filter.ts';

export const MAX_EVENTS: number = 1000;

export const LAUNCH_FIELDS = ['command', 'prompt', 'name', 'cwd', 'check', 'worktree', 'automode'] as const;
type LaunchField = (typeof LAUNCH_FIELDS)[number];
type LaunchSwitch = 'worktree' | 'automode';

export function isSwitch(field: LaunchField): field is LaunchSwitch {
  return field === 'worktree' || field === 'automode';
}

export interface LaunchForm {
  field: LaunchField;
  values: Record<Exclude<LaunchField, LaunchSwitch>, string>;
  switches: Record<LaunchSwitch, boolean>;
  error: string;
  sending: boolean;
}

/** The dialogs that fit in a box in the middle of the screen. */
type Box =
  | { type: 'help' }
  | { type: 'confirm'; question: string; detail: string; proceed(): void }
  | ({ type: 'launch' } & LaunchForm);

/** The dialogs that cover the panes. `selected` is an item's id. */
export type PageDialog =
  /** `offset` counts events up from the newest. */
  | { type: 'log'; filter: LogFilter; offset: number; typing: boolean }
  | { type: 'overview'; selected: string | undefined; query: string | undefined }
  | { type: 'inbox'; selected: string | undefined }
  /** `offset` counts lines down from the first. `reply` is set while one is typed. */
  | { type: 'inboxItem'; item: InboxItem; offset: number; reply?: string }
  | { type: 'conversation'; agent: string; search: string; match: ConversationMatch; offset: number }
  /** `note` is set while one is typed for the selected task's next agent. */
  | { type: 'tasks'; selected: string | undefined; note?: string }
  | { type: 'projects'; selected: string | undefined; list: ProjectList | undefined };

export type Dialog = Box | PageDialog;

export function isPage(dialog: Dialog | undefined): dialog is PageDialog {
  return dialog !== undefined && !['help', 'confirm', 'launch'].includes(dialog.type);
}

/** The keyboard moves through the focused pane's scrollback. */
export interface Scrolling {
  search: string;
  backwards: boolean;
  typing: boolean;
}

export interface UiState {
  size: { cols: number; rows: number };
  status: Status;
  bindings: Bindings;
  events: JournalEvent[];
  paneStates: ReadonlyMap<string, PaneState>;
  /** By agent, as the overview last counted them. */
  diffstats: ReadonlyMap<string, Result<'diffstat'>>;
  /** Why there is no connection to the server, while there is none. */
  offline: string | undefined;
  caption: string | undefined;
  light: boolean;
  windowFocused: boolean;
  focused: string | undefined;
  arrangement: 'single' | 'grid';
  zoomed: boolean;
  /** Undefined leaves it to the terminal's width. */
  panels: boolean | undefined;
  prefixed: boolean;
  dialog: Dialog | undefined;
  scrolling: Scrolling | undefined;
  notice: { text: string; failed: boolean } | undefined;
}

export type UiStore = StoreApi<UiState>;

export function createUiStore(status: Status, known: Pick<UiState, 'size'> & Partial<UiState>): UiStore {
  return createStore<UiState>(() => ({
    status,
    bindings: resolveBindings(status.server.prefix, status.server.keys),
    events: [],
    paneStates: new Map(),
    diffstats: new Map(),
    offline: undefined,
    caption: undefined,
    light: false,
    windowFocused: true,
    focused: status.agents[0]?.name,
    arrangement: 'single',
    zoomed: false,
    panels: undefined,
    prefixed: false,
    dialog: undefined,
    scrolling: undefined,
    notice: undefined,
    ...known,
  }));
}

export function focusedAgent({ status, focused }: UiState): AgentStatus | undefined {
  return status.agents.find(({ name }) => name === focused);
}

/** Takes a new status. If the focused agent is gone, the one now in its place gets the focus. */
export function withStatus(state: UiState, status: Status): Partial<UiState> {
  const names = status.agents.map(({ name }) => name);
  const place = state.status.agents.findIndex(({ name }) => name === state.focused);
  const focused = names.find((name) => name === state.focused) ?? names[Math.max(place, 0)] ?? names.at(-1);
  return {
    status,
    focused,
    bindings: resolveBindings(status.server.prefix, status.server.keys),
    paneStates: new Map([...state.paneStates].filter(([name]) => names.includes(name))),
    scrolling: focused === state.focused ? state.scrolling : undefined,
  };
}
