export const MAX_ANSWER_BYTES: number = 8 * 1024 * 1024;

export interface Exchange {
  question: string;
  answer: string;
}

/** What a back end needs to answer one question. It rejects with a reason that a person can act on. */
export interface Job {
  question: string;
  env: NodeJS.ProcessEnv;
  /** Its reason is a `TimeoutError` if the question is given up, and anything else if only this server stops. */
  signal: AbortSignal;
  /** What the back end kept, before a restart, to fetch the answer without asking again. */
  ticket?: string;
  keepTicket(ticket: string): void;
}
