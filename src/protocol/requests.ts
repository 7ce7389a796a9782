export const MAX_MESSAGE_BYTES: number = 256 * 1024;

export interface TacticProposal {
  skill?: string;
  title: string;
  body: string;
  why: string;
  apply: string;
  evidence: string;
}

/** What agents and scripts may ask for. From a pane it travels as a file, because sandboxes refuse sockets. */
export type AgentRequest =
  | { type: 'ask'; question: string; tab?: string; file?: string }
  | { type: 'nudge'; to: string; text: string }
  | { type: 'handoff'; text?: string }
  | { type: 'done'; summary?: string }
  | { type: 'propose'; name?: string; text: string }
  | { type: 'blocked'; question: string }
  | { type: 'learn'; tactic: TacticProposal };

/** What the command prints, and its exit code. */
export interface AgentReply {
  text: string;
  exitCode: number;
}

/** `<id>.request` in the server's request folder. The reply appears beside it as `<id>.reply`. */
export interface RequestFile {
  version: 1;
  /** The caller's KICKMUX_LAUNCH, which says which agent it is. */
  launch: string;
  request: AgentRequest;
}
