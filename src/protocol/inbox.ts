/** The dialogs that kickmux can answer. Trust and login dialogs and menus are not among them. */
export const DIALOG_KINDS = ['permission', 'question', 'plan'] as const;
export type DialogKind = (typeof DIALOG_KINDS)[number];

/**
 * `blocked` is a question that the agent put with `kickmux blocked`. `attention` is any other call for the person, such
 * as a login dialog or an exit. `task` is a parked task, and `lesson` a draft.
 */
export type InboxKind = DialogKind | 'blocked' | 'stalled' | 'attention' | 'task' | 'lesson';

/** Only the person's own act may become `allow`. A `reply` to a permission or a plan denies it with those words. */
export type Answer = { type: 'allow' } | { type: 'deny'; reason?: string } | { type: 'reply'; text: string };

/** One thing that waits for the person. Times are milliseconds since the epoch. */
export interface InboxItem {
  /** Names this very request: one that has changed has another id. */
  id: string;
  kind: InboxKind;
  agent: string | null;
  since: number;
  /** One line. */
  title: string;
  /** The whole command, diff, question or plan. Show all of it before offering `allow`. */
  text: string;
  /** What the `answer` method takes for it. */
  answers: Answer['type'][];
  /** Command lines that deal with it. */
  commands: string[];
  /** When `declineAfter` declines it. */
  declinesAt?: number;
}

/** An item as `status` lists it. */
export type InboxHeadline = Pick<InboxItem, 'id' | 'kind' | 'agent' | 'since' | 'title'>;

export interface InboxMethods {
  /** Oldest first. With `shown`, these become the requests that an `answer` with no `id` is bound to. */
  inbox(params: { shown?: boolean; agent?: string }): { items: InboxItem[] };
  /**
   * Fails, and does nothing, if the request has closed or changed. `text` says what came of it. `by` is for the journal,
   * and is the shell if left out.
   */
  answer(params: { agent?: string; id?: string; answer: Answer; by?: 'screen' }): {
    agent: string;
    id: string;
    text: string;
  };
}
