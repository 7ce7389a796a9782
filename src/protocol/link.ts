import type { Peer, WireMessage } from './peer.ts';
import type { ScreenRow, Size } from './screen.ts';

// What the host and its supervisor say to each other. A running host may be older than its supervisor, so within one
// version things are only added, and a supervisor must do without what was added later.

export const LINK_VERSION: number = 1;
/** The supervisor's end of the link. */
export const LINK_DESCRIPTOR: number = 3;
/** The exit code of a supervisor whose host speaks another version. The host then ends, and its keeper starts a new one. */
export const NEEDS_NEW_HOST: number = 75;

/** What a supervisor leaves in the host's memory for the next one. The host reads none of it. */
export type Notes = Record<string, unknown>;

export interface TerminalRequest {
  /** The launch's secret marker, which is also its hooks' token. */
  id: string;
  agent: string;
  command: string[];
  cwd: string;
  env: Record<string, string>;
  scrollback: number;
  /** A viewer with less room than this sees a part of the screen. */
  minSize?: Size;
  notes: Notes;
}

export interface HeldTerminal {
  id: string;
  pid: number;
  /** Its pid may then be another process's. */
  exited: boolean;
  notes: Notes;
}

export interface Greeting {
  version: number;
  pid: number;
  hookPort: number;
  terminals: HeldTerminal[];
  notes: Notes;
}

/** What the person's keys have done in a pane. */
export interface KeyFacts {
  /** How many times keys have reached the program. */
  strokes: number;
  /** Keys have gone in since the line was last ended: a draft, where the screen cannot show one. */
  lineIsOpen: boolean;
  /** Keys are kept back, because kickmux had text in the composer. */
  waiting: boolean;
}

/** What has changed in a terminal. Times are ages in milliseconds, so that the two clocks need not agree. */
export interface TerminalUpdate {
  id: string;
  /** Moves whenever the rows, the cursor, the title, the paste mode or the reports do. */
  version: number;
  height: number;
  rows: [index: number, row: ScreenRow][];
  cursor: { x: number; y: number; visible: boolean };
  title: string;
  bracketedPaste: boolean;
  synchronizing: boolean;
  onAlternateScreen: boolean;
  outputAge: number;
  /** OSC 7501 payloads. */
  reports: string[];
  keys: KeyFacts;
  /** The person has pressed keys since the last update. */
  pressed?: { age: number; enter: boolean };
}

/** Keys that are typed only if the screen and the person's strokes are still those that the supervisor saw. */
export interface GuardedWrite {
  id: string;
  version: number;
  strokes: number;
  keys: string;
  /** For so many milliseconds the person's keys then wait, unless they are released sooner. */
  lease?: number;
  /** Kept if and only if the keys are typed. */
  notes?: Notes;
}

export interface LinkMethods {
  greet(params: null): Greeting;
  /** Starts a program and shows it as the agent's pane, in place of any earlier one. `adopt` comes next. */
  open(params: TerminalRequest): HeldTerminal;
  capture(params: { id: string; scrollback: boolean }): string;
}

export interface LinkNotifications {
  // From the supervisor.
  /** It takes clients now. */
  ready: null;
  /** It is about to exit, and `command` is to take its place. */
  replace: { command: string[] };
  /** It has ended every agent, and the host is to end too. */
  stop: null;
  /** A null value drops its note. With `id`, the notes go when that terminal does. */
  note: { id?: string; notes: Notes };
  /** Asks for all that a terminal shows, for what it has done with no supervisor, and for its updates from now on. */
  adopt: { id: string };
  /** The shortest time between two updates. */
  pace: { id: string; interval: number };
  write: GuardedWrite;
  /** Ends the lease. With `flush`, the keys that waited go in, if the screen is still at that version. */
  releaseKeys: { id: string; flush?: number };
  close: { id: string };
  /** With no reply, the call is being held open on purpose. */
  hookReply: { call: number; reply?: object };
  /** A null message ends the client's connection. */
  toClient: { client: number; message: WireMessage | null };

  // From the host.
  update: TerminalUpdate;
  /** One for each `write`, in order. A refusal comes after an update that shows why. */
  written: { id: string; typed: boolean };
  exit: { id: string; code: number };
  /** With no `call`, it came while there was no supervisor, and has been answered with `{}`. */
  hook: { id: string; payload: string; call?: number };
  hookDropped: { call: number };
  fromClient: { client: number; message: WireMessage | null };
}

export type Link = Peer<LinkMethods, LinkNotifications>;
