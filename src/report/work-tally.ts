import type { JournalEvent } from '../protocol/events.ts';
import type { AgentReport, Commit, Refusal } from './report.ts';

type Work = Pick<AgentReport, 'commits' | 'diffstat' | 'lastWords' | 'lastFailedCheck' | 'refusals'>;

/** Agents can write to the journal, so no field is taken to have its type. */
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
const countOf = (value: unknown): number => (typeof value === 'number' ? value : 0);

/** Folds what one agent made, said and was refused. */
export class WorkTally {
  private readonly commits = new Map<string, Commit & NonNullable<Work['diffstat']>>();
  private readonly refusals = new Map<string, Refusal>();
  private lastWords: Work['lastWords'] = null;
  private lastFailedCheck: Work['lastFailedCheck'] = null;

  add(event: JournalEvent, at: number): void {
    switch (event.type) {
      case 'agent.committed':
        this.commits.delete(textOf(event.replaces));
        this.commits.set(textOf(event.hash), {
          at,
          hash: textOf(event.hash).slice(0, 7),
          subject: textOf(event.subject),
          shared: false,
          files: countOf(event.files),
          insertions: countOf(event.insertions),
          deletions: countOf(event.deletions),
        });
        break;
      case 'agent.said':
        this.lastWords = { at, text: textOf(event.text) };
        break;
      case 'check.failed':
        this.lastFailedCheck = { at, reason: textOf(event.reason), tail: textOf(event.tail) };
        break;
      case 'dialog.declined': {
        const [summary, rule] = [textOf(event.summary), textOf(event.rule) || null];
        const key = `${summary}\0${rule}`;
        this.refusals.set(key, { at, summary, rule, times: (this.refusals.get(key)?.times ?? 0) + 1 });
      }
    }
  }

  finish(): Work {
    const commits = [...this.commits.values()];
    const total = (name: 'files' | 'insertions' | 'deletions'): number =>
      commits.reduce((sum, commit) => sum + commit[name], 0);
    const diffstat = { files: total('files'), insertions: total('insertions'), deletions: total('deletions') };
    return {
      commits,
      diffstat: diffstat.files > 0 ? diffstat : null,
      lastWords: this.lastWords,
      lastFailedCheck: this.lastFailedCheck,
      refusals: [...this.refusals.values()],
    };
  }
}
