import type { BacklogDraft } from './draft.ts';
import type { Attempt, CheckFailure, CheckResult, LandingCandidate, Merge, TaskSetback } from './state.ts';

// The one queue to the branch. Its head is merged and checked as a batch, and a batch that fails is halved.

const MAX_BATCH = 16;
const REMEMBERED_TREES = 64;

function queueOf(draft: BacklogDraft): LandingCandidate[] {
  return draft.attempts
    .flatMap(({ task, phase }) => (phase.is === 'queued' ? { task, commit: phase.commit, ticket: phase.ticket } : []))
    .sort((one, other) => one.ticket - other.ticket)
    .map(({ task, commit }) => ({ task, commit }));
}

/** The person may have skipped or deleted a task while it was being merged. */
function stillQueued(draft: BacklogDraft, { task, commit }: LandingCandidate): Attempt | undefined {
  const attempt = draft.state.attempts[task.key];
  return attempt?.phase.is === 'queued' && attempt.phase.commit === commit ? attempt : undefined;
}

export function beginTrial(draft: BacklogDraft): void {
  const { state } = draft;
  if (state.trial || state.hold?.cause === 'landing') return;
  // What is being committed is a moment away, and would otherwise wait for a whole check.
  if (!state.suspects && draft.attempts.some(({ phase }) => phase.is === 'sealing')) return;
  const candidates = queueOf(draft).slice(0, state.suspects ? Math.ceil(state.suspects / 2) : MAX_BATCH);
  if (candidates.length === 0) state.suspects = 0;
  else {
    state.trial = { stage: 'merging' };
    draft.effects.push({ do: 'merge', candidates });
  }
}

export function reject(draft: BacklogDraft, candidate: LandingCandidate, setback: TaskSetback): void {
  draft.state.trial = null;
  draft.state.suspects = 0;
  const attempt = stillQueued(draft, candidate);
  if (attempt) draft.sendBack(attempt, setback);
}

export function noteCheck(draft: BacklogDraft, tree: string, result: CheckResult): void {
  const { state } = draft;
  state.checked = Object.fromEntries([...Object.entries(state.checked), [tree, result]].slice(-REMEMBERED_TREES));
  if (state.trial?.stage === 'checking') judge(draft, state.trial.merge);
}

/** Decides a merge from what is known of its trees, and asks for a check only of one that has had none. */
export function judge(draft: BacklogDraft, merge: Merge): void {
  const { state } = draft;
  const { tip, result, candidates } = merge;
  const verdict = state.checked[result.tree];
  const tipVerdict = state.checked[tip.tree];
  const [oldest] = candidates;
  state.trial = null;
  if (!oldest || !candidates.every((candidate) => stillQueued(draft, candidate))) state.suspects = 0;
  else if (verdict === 'passed') {
    state.trial = { stage: 'advancing', merge };
    draft.effects.push({ do: 'advance', merge });
  } else if (verdict && candidates.length > 1) state.suspects = candidates.length;
  else if (verdict && tipVerdict) blame(draft, oldest, verdict, tipVerdict);
  else {
    // Before a task is blamed, the tip shows whether the check passes without it.
    state.trial = { stage: 'checking', merge };
    const tasks = verdict ? [] : candidates.map(({ task }) => task.id);
    draft.effects.push({ do: 'check', snapshot: verdict ? tip : result, tasks });
  }
}

function blame(
  draft: BacklogDraft,
  candidate: LandingCandidate,
  { failure, tail, cannotRun }: CheckFailure,
  tip: CheckResult,
): void {
  const lastLine = tail.split('\n').at(-1)?.slice(0, 200);
  const summary = `${failure}${lastLine ? `: ${lastLine}` : ''}`;
  draft.state.tipFails = tip !== 'passed';
  if (cannotRun && tip !== 'passed' && tip.cannotRun) {
    draft.state.suspects = 0;
    draft.hold({ cause: 'landing', reason: `the check cannot run, with or without a task: it ${summary}` });
    return;
  }
  const alone =
    tip === 'passed' ? 'It passes without your work.' : 'It fails without your work too, and must pass with it.';
  reject(draft, candidate, {
    reason: `the check fails on the merged result: it ${summary}`,
    details: `The check failed on your work merged with what has landed: it ${failure}. ${alone} The end of its output:\n\n${tail}`,
  });
}

export function endTrial(draft: BacklogDraft): void {
  const { state, world } = draft;
  const tried = state.trial?.stage === 'advancing' ? state.trial.merge.candidates : [];
  const landed = tried.filter(({ task }) => world.landed.has(task.key)).length;
  state.suspects = landed > 0 ? Math.max(0, state.suspects - landed) : 0;
  state.trial = null;
}
