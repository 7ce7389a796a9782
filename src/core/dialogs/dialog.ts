import type { DialogKind } from '../../protocol/inbox.ts';

/** What a CLI asks the person, as one of its hooks reports it. */
export interface DialogRequest {
  kind: DialogKind;
  /** The tool that wants to act, in the CLI's own word. */
  tool: string;
  /** The whole command, diff, question or plan: all that an allow lets happen. */
  text: string;
  /** The setting of the CLI that would allow it next time. */
  rule?: string;
}

/** What a waiting hook is told. `reply` is given only to a question. */
export type Ruling = { type: 'allow' } | { type: 'deny'; message: string } | { type: 'reply'; text: string };

/** A dialog that a profile recognises on the screen. */
export interface ShownDialog {
  kind: DialogKind;
  /** The rows that say what is asked, without borders and choices. */
  rows: string[];
  /** The key that allows it once. Absent if there is none, as in a question. */
  allowKey?: string;
  /** The screen leaves part of the request out. */
  cut: boolean;
}
