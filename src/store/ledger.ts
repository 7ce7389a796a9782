import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../common/errors.ts';
import { EXCHANGE } from '../common/exchange.ts';
import { parseJsonLines } from '../common/json-lines.ts';
import { readBytes } from '../common/text-file.ts';
import { appendRecord, restoreRecords } from './records.ts';

// One JSON Lines file for each agent session. Every row names its session, so files merge by copying under any name.

const VERSION = 1;
const MAX_FILE_BYTES = 64 * 1024 * 1024;

export type ContextEnding = 'passed' | 'claimed' | 'check-failed' | 'stalled' | 'budget' | 'handoff' | 'closed';

export type LedgerEntry =
  | { type: 'session'; agent: string; previous?: string }
  | { type: 'matched'; triggers: [lesson: string, trigger: string][] }
  | { type: 'shown'; lesson: string; holdout: number; bytes: number }
  | { type: 'withheld'; lesson: string; holdout: number }
  | { type: 'outcome'; outcome: ContextEnding }
  | { type: 'grade'; score: number };

export type LedgerRow = LedgerEntry & { v: number; at: string; session: string };

export function sessionFileName(session: string): string {
  return session.replace(/[^\p{L}\p{N}_-]/gu, '_').slice(-60);
}

/** Returns why the entry could not be written. Statistics are never worth stopping an agent for, so it never throws. */
export function appendLedger(
  root: string,
  session: string,
  entry: LedgerEntry,
  append: typeof appendRecord = appendRecord,
): string | undefined {
  try {
    const row: LedgerRow = { v: VERSION, at: new Date().toISOString(), session, ...entry };
    append(root, 'ledger', `${sessionFileName(session)}.jsonl`, row);
    return undefined;
  } catch (error) {
    return errorMessage(error);
  }
}

export function recordOutcome(root: string, session: string, outcome: ContextEnding): void {
  appendLedger(root, session, { type: 'outcome', outcome });
}

/** All rows, oldest first. `skipped` hears of each file that is left out, wholly or in part. */
export function readLedger(root: string, skipped: (reason: string) => void): LedgerRow[] {
  restoreRecords(root);
  const folder = join(root, EXCHANGE, 'ledger');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.jsonl')) : [];
  // Keyed by content, because a file that was copied twice must count once.
  const rows = new Map<string, LedgerRow>();
  for (const file of names.map((name) => join(folder, name))) {
    try {
      const text = new TextDecoder().decode(readBytes(file, { maxBytes: MAX_FILE_BYTES, refuseLinks: true }));
      const written = parseJsonLines<LedgerRow>(text);
      const valid = written.filter(isValid);
      for (const row of valid) rows.set(JSON.stringify(row), row);
      if (valid.length < written.length) skipped(`${file}: has rows that this version of kickmux cannot read`);
    } catch (error) {
      skipped(errorMessage(error));
    }
  }
  return [...rows.values()].sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at));
}

/** Agents can write here, so nothing about a row is taken on trust. */
function isValid(row: LedgerRow): boolean {
  const isText = (value: unknown): boolean => typeof value === 'string';
  const isShare = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value <= 1;
  if (row.v !== VERSION || !isText(row.at) || !isText(row.session)) return false;
  switch (row.type) {
    case 'session':
      return isText(row.agent);
    case 'matched':
      return Array.isArray(row.triggers) && row.triggers.every((pair) => Array.isArray(pair) && pair.every(isText));
    case 'shown':
      return isText(row.lesson) && isShare(row.holdout) && Number.isFinite(row.bytes);
    case 'withheld':
      return isText(row.lesson) && isShare(row.holdout);
    case 'outcome':
      return isText(row.outcome);
    case 'grade':
      return isShare(row.score);
    default:
      return false;
  }
}
