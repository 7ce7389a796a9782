import type { TranscriptRow } from './activity.ts';

/** A CLI writes a request's row again only while that request is recent. */
const REMEMBERED_REQUESTS = 2000;

/** Adds up the tokens of model requests, each of which a transcript may mention several times. */
export class TokenCount {
  total = 0;
  readonly #byRequest = new Map<string, number>();

  /** Returns whether the total has grown. */
  add(rows: TranscriptRow[]): boolean {
    const added = this.#note(rows);
    this.total += added;
    return added > 0;
  }

  /** Rows from before this launch. They do not count, even if they are written again. */
  ignore(rows: TranscriptRow[]): void {
    this.#note(rows);
  }

  #note(rows: TranscriptRow[]): number {
    let added = 0;
    for (const { id, tokens } of rows.flatMap(({ request }) => request ?? [])) {
      const known = this.#byRequest.get(id) ?? 0;
      if (!(tokens > known)) continue;
      added += tokens - known;
      this.#byRequest.set(id, tokens);
    }
    for (const id of this.#byRequest.keys()) {
      if (this.#byRequest.size <= REMEMBERED_REQUESTS) break;
      this.#byRequest.delete(id);
    }
    return added;
  }
}
