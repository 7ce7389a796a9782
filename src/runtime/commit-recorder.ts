import { SECOND } from '../common/duration.ts';
import type { JournalEvent } from '../protocol/events.ts';
import type { Journal } from '../store/journal.ts';
import { latestEvents } from '../store/journal-reader.ts';
import { diffstats, type NewCommit, Reflog } from '../workspace/reflog.ts';

const AT_REST = new Set(['idle', 'blocked', 'limited', 'error', 'exited']);
const LOOK_EVERY = 2 * SECOND;
const MAX_COMMITS_AT_ONCE = 500;

interface Followed {
  cwd: string;
  reflog: Reflog | undefined;
  state: string;
  /** The day on which the journal last said that this agent's commits are recorded. */
  notedOn?: string;
}

/** Journals each commit that is made in an agent's work tree while it is at work. It needs nothing but the journal. */
export class CommitRecorder {
  private readonly agents = new Map<string, Followed>();
  private readonly root: string;
  private readonly journal: Journal;

  constructor(root: string, journal: Journal) {
    this.root = root;
    this.journal = journal;
    // Agents may be in mid-turn from before this process.
    const lastStop = journal.recent.findLastIndex(({ type }) => type === 'server.stopped');
    const states = journal.recent.slice(lastStop + 1).filter(({ type }) => type === 'agent.state');
    for (const event of new Map(states.map((each) => [each.agent, each])).values()) this.follow(event);
    journal.on('event', (event) => (event.type === 'server.stopped' ? this.collectAll() : this.follow(event)));
    setInterval(() => this.collectAll(), LOOK_EVERY).unref();
  }

  private collectAll(): void {
    for (const [agent, followed] of this.agents) this.collect(agent, followed, followed.state);
  }

  private follow(event: JournalEvent): void {
    const { agent, type, at } = event;
    if (!agent || !/^(agent\.(started|state|exited|done|closed)|message\.queued)$/.test(type)) return;
    const known = this.agents.get(agent);
    const state = event.state ?? known?.state ?? 'exited';
    if (known) this.collect(agent, known, state);
    if (type === 'agent.closed') this.agents.delete(agent);
    if (!/^agent\.(started|state|exited)$/.test(type)) return;

    const followed = known && type !== 'agent.started' ? known : this.open(event);
    if (!followed) return;
    followed.state = state;
    this.agents.set(agent, followed);
    // The report reads a day or two of the journal, and looks commits up in git for an agent with no such note.
    if (followed.reflog && followed.notedOn !== at.slice(0, 10)) {
      followed.notedOn = at.slice(0, 10);
      this.journal.record('commits.followed', { agent, reason: `in ${followed.cwd}` });
    }
  }

  private open(event: JournalEvent): Followed | undefined {
    const isStart = ({ type, agent, run }: JournalEvent): boolean =>
      type === 'agent.started' && agent === event.agent && run === event.run;
    const cwd = (isStart(event) ? event : latestEvents(this.root, 1, isStart)[0])?.cwd;
    if (typeof cwd !== 'string') return undefined;
    const known = this.agents.get(event.agent ?? '');
    return known?.reflog && known.cwd === cwd ? known : { cwd, reflog: Reflog.of(cwd), state: 'exited' };
  }

  private collect(agent: string, { cwd, reflog, state }: Followed, nextState: string): void {
    try {
      // A turn shows only after it has begun, so what is new at its start is its own. A dialog may have stood for hours.
      if (state === 'blocked' && nextState === 'blocked') return;
      const isOwn = ({ at }: NewCommit): boolean =>
        state === 'blocked' ? Date.now() - at < 3 * SECOND : !AT_REST.has(state) || !AT_REST.has(nextState);
      const own = (reflog?.take() ?? []).filter(isOwn);
      if (own.length === 0) return;
      const hashes = own.slice(-MAX_COMMITS_AT_ONCE).map(({ hash }) => hash);
      const stats = diffstats(cwd, hashes);
      for (const { hash, subject, replaces } of own) {
        const reason = `${hash.slice(0, 7)} ${subject}`;
        this.journal.record('agent.committed', { agent, reason, hash, subject, replaces, ...stats.get(hash) });
      }
    } catch {
      // The repository has gone, and the agent is none the worse for it.
    }
  }
}
