import { quickHash } from '../hash.ts';

// Says whose each change to the work tree is: the agent's, a by-product of a check or a server, or somebody else's.

/** A file system's clock lags a little behind ours. It is never ahead, but for rounding. */
const SLACK = 50;
const MAX_SPANS = 2000;
const REMEMBERED_VERSIONS = 600;
const MAX_PATHS = 500;
const LOG = /\.log(\.\d+)?$|\/nohup\.out$/;
/** Growth alone makes no log of a file with another ending, which may be somebody's new source. */
const MAY_BE_OUTPUT = /\/[^/.]+$|\.(txt|out|err|output|trace|csv|tsv|jsonl|ndjson)$/i;
const REPORT =
  /\.(pyc|pid|lcov|tsbuildinfo)$|\/(coverage|test-results|htmlcov|\.nyc_output|\.pytest_cache)\/|\/\.coverage$|(junit|coverage|test[-_]?(results?|reports?))[^/]*\.(xml|json|html)$/i;

/** A time in which the agent's tools were running. */
export interface Span {
  readonly from: number;
  readonly to?: number;
}

export interface FileChange {
  readonly path: string;
  /** Content ids; null where the file does not exist. */
  readonly before: string | null;
  readonly after: string | null;
  readonly appended: boolean;
  readonly tracked: boolean;
  /** When it was last changed, by the file system's clock. */
  readonly at?: number;
  /** A process still holds it open for writing. */
  readonly heldOpen?: boolean;
}

/** One reading of the work tree. */
export interface WorkSample {
  /** When the reading began. */
  readonly at: number;
  /** The name of its content, apart from the known by-products. Undefined if it could not be read. */
  readonly tree: string | undefined;
  /** Since the reading before it. Undefined if this supervisor has made none. */
  readonly changes: readonly FileChange[] | undefined;
  /** For a done agent, the content ids of the files under `done.protect`. */
  readonly protectedNow?: Readonly<Record<string, string>>;
}

export interface WorkMemory {
  readonly tree?: string;
  /** Counts the readings that showed new work of the agent's own. */
  readonly progress: number;
  /** Hashes of the trees and the versions of files that have been seen. Going back to one is no progress. */
  readonly seen: readonly number[];
  /** Logs and reports. They are no part of the work. */
  readonly byproducts: readonly string[];
  /** Untracked files that have grown while the agent was not at work, and have only grown since. */
  readonly suspects: readonly string[];
}

export interface Circumstances {
  /** Undefined where tool calls cannot be seen, so that any change may be the agent's. */
  readonly spans: readonly Span[] | undefined;
  readonly previousAt: number | undefined;
  readonly now: number;
  /** For a change that cannot be told by file. */
  readonly mayHaveWorked: boolean;
  /** Set if the check ran since the last reading. `rewrites` says if a change is known to be the check's own. */
  readonly check?: { rewrites(change: FileChange): boolean };
}

export interface Attribution {
  readonly memory: WorkMemory;
  /** The changed files that are no by-products. A change that cannot be told by file stands as the folder, ''. */
  readonly changed: readonly string[];
  readonly byAgent: boolean;
}

export function openSpan(spans: readonly Span[], from: number): readonly Span[] {
  const last = spans.at(-1);
  if (last && last.to === undefined) return spans;
  return spans.length < MAX_SPANS ? [...spans, { from }] : [...spans.slice(0, -1), { from: last?.from ?? from }];
}

export function closeSpan(spans: readonly Span[], to: number): readonly Span[] {
  const last = spans.at(-1);
  return last && last.to === undefined ? [...spans.slice(0, -1), { from: last.from, to }] : spans;
}

export function attribute(memory: WorkMemory, sample: WorkSample, circumstances: Circumstances): Attribution {
  const { tree, changes } = sample;
  if (tree === undefined) return { memory, changed: [''], byAgent: false };
  // With no change the name still differs once a by-product has been learned.
  if (changes?.length === 0 || (!changes && tree === memory.tree))
    return { memory: tree === memory.tree ? memory : { ...memory, tree }, changed: [], byAgent: false };
  const seen = new Set(memory.seen);
  const isNewTree = !seen.has(quickHash(tree));
  if (!changes) {
    const differs = memory.tree !== undefined;
    const byAgent = differs && circumstances.mayHaveWorked;
    const progress = memory.progress + Number(byAgent && isNewTree);
    const remembered = { ...memory, tree, progress, seen: [...seen.add(quickHash(tree))].slice(-REMEMBERED_VERSIONS) };
    return { memory: remembered, changed: differs ? [''] : [], byAgent };
  }

  const [byproducts, suspects] = [new Set(memory.byproducts), new Set(memory.suspects)];
  const changed: string[] = [];
  const toolIsRunning = circumstances.spans?.some(({ to }) => to === undefined);
  let [byAgent, isNewWork] = [false, false];
  for (const change of changes) {
    const { path, before, after, appended, tracked } = change;
    const isOutput = path.endsWith('/nohup.out') || (change.heldOpen && !tracked && !toolIsRunning);
    const own = !isOutput && isOwn(change, circumstances);
    const named = LOG.test(path) || (!tracked && REPORT.test(path));
    const grows = appended && !tracked;
    if (own) {
      // What the agent itself rewrites is work again, unless its name says that its tests wrote it.
      if (!named && !appended && circumstances.spans) byproducts.delete(path);
    } else if (
      named ||
      isOutput ||
      circumstances.check?.rewrites(change) ||
      (grows && suspects.has(path) && MAY_BE_OUTPUT.test(path))
    )
      byproducts.add(path);
    if (grows && !own) suspects.add(path);
    else if (!appended) suspects.delete(path);
    if (byproducts.has(path)) continue;
    changed.push(path);
    byAgent ||= own;
    isNewWork ||= own && !named && !suspects.has(path) && !seen.has(quickHash(`${path} ${after}`));
    seen.add(quickHash(`${path} ${before}`)).add(quickHash(`${path} ${after}`));
  }
  return {
    memory: {
      tree,
      progress: memory.progress + Number(isNewWork && isNewTree),
      seen: [...seen.add(quickHash(tree))].slice(-REMEMBERED_VERSIONS),
      byproducts: [...byproducts].slice(-MAX_PATHS),
      suspects: [...suspects].slice(-MAX_PATHS),
    },
    changed,
    byAgent,
  };
}

function isOwn({ at }: FileChange, { spans, previousAt = 0, now, check }: Circumstances): boolean {
  if (!spans) return !check;
  // A deleted file has no time, and one outside the interval comes from a clock that is not ours.
  if (at === undefined || at < previousAt - SLACK || at > now + SLACK) return spans.length > 0;
  return spans.some(({ from, to = now }) => at >= from - SLACK && at < to + 1);
}
