import { firstLine } from '../../common/text.ts';

export interface StatusReport {
  state: string;
  /** For `blocked`: permission, question or auth. */
  kind?: string;
  message: string;
}

const MAX_RECORDS = 64;

/** What a program has said of itself through OSC 7501, the Program Status Protocol. */
export class StatusReports {
  /** The program's own state. Reports with an `id` describe a part of it, such as one background shell. */
  main: StatusReport | undefined;
  readonly #blockedParts = new Map<string, StatusReport>();

  get blocked(): StatusReport | undefined {
    return this.main?.state === 'blocked' ? this.main : this.#blockedParts.values().next().value;
  }

  take(payload: string): void {
    const fields = new Map(payload.split(':').map((field) => field.split('=', 2) as [string, string]));
    const state = fields.get('state');
    if (!state) return;
    const id = fields.get('id');
    const said = firstLine(Buffer.from(fields.get('msg') ?? '', 'base64').toString(), 300);
    const report = {
      state,
      kind: fields.get('kind'),
      message: said || [fields.get('kind'), id].filter(Boolean).join(': '),
    };
    if (id === undefined) {
      this.main = state === 'clear' ? undefined : report;
      if (state === 'clear') this.#blockedParts.clear();
    } else if (state !== 'blocked') this.#blockedParts.delete(id);
    else if (this.#blockedParts.size < MAX_RECORDS) this.#blockedParts.set(id, report);
  }
}
