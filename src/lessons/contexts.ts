import type { ContextEnding, LedgerRow } from '../store/ledger.ts';

/** `handoff` and `closed` say nothing of how the work went. A claim with no check is half the evidence. */
const OUTCOME_SCORES = new Map<ContextEnding, number>([
  ['passed', 1],
  ['claimed', 0.5],
  ['check-failed', 0],
  ['stalled', 0],
  ['budget', 0],
]);

/** After these, a successor is on other work, and its score is its own. */
const FINAL_OUTCOMES = new Set<ContextRecord['outcome']>(['graded', 'passed', 'claimed']);

/** How a lesson first came up in a session. */
export interface Exposure {
  shown: boolean;
  /** The chance that it had of being withheld. */
  holdout: number;
}

export interface ContextRecord {
  session: string;
  agent?: string;
  startedAt: string;
  exposures: Map<string, Exposure>;
  /** Lessons and the triggers of theirs that matched, whether or not the lesson went. */
  triggers: Map<string, Set<string>>;
  deliveries: number;
  bytes: number;
  outcome?: ContextEnding | 'graded';
  /** From 0 to 1. */
  score?: number;
}

/** The sessions in a ledger, oldest first. One that handed off takes the score of the one that finished its work. */
export function contextsOf(rows: readonly LedgerRow[]): ContextRecord[] {
  const sessions = new Map<string, ContextRecord>();
  const previousOf = new Map<string, string>();
  for (const row of rows) {
    const record = sessions.get(row.session) ?? emptyRecord(row);
    sessions.set(row.session, record);
    if (row.type === 'session' && row.previous) previousOf.set(row.session, row.previous);
    apply(record, row);
  }
  const records = [...sessions.values()];
  for (const { session, score } of records.toReversed()) {
    const previous = sessions.get(previousOf.get(session) ?? '');
    if (previous && score !== undefined && !FINAL_OUTCOMES.has(previous.outcome)) previous.score = score;
  }
  return records;
}

function emptyRecord({ session, at }: LedgerRow): ContextRecord {
  return { session, startedAt: at, exposures: new Map(), triggers: new Map(), deliveries: 0, bytes: 0 };
}

function apply(record: ContextRecord, row: LedgerRow): void {
  switch (row.type) {
    case 'session':
      record.agent = row.agent;
      break;
    case 'matched':
      for (const [lesson, trigger] of row.triggers)
        record.triggers.set(lesson, (record.triggers.get(lesson) ?? new Set<string>()).add(trigger));
      break;
    case 'shown':
    case 'withheld':
      if (!record.exposures.has(row.lesson))
        record.exposures.set(row.lesson, { shown: row.type === 'shown', holdout: row.holdout });
      record.deliveries += Number(row.type === 'shown');
      record.bytes += row.type === 'shown' ? row.bytes : 0;
      break;
    case 'outcome': {
      const score = OUTCOME_SCORES.get(row.outcome);
      if (record.outcome === 'graded' || (score === undefined && record.score !== undefined)) break;
      record.outcome = row.outcome;
      record.score = score;
      break;
    }
    case 'grade':
      record.outcome = 'graded';
      record.score = row.score;
  }
}
