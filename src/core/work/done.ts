import { plural, withoutStackFrames } from '../../common/text.ts';
import type { AgentEvent } from '../agent/events.ts';
import { refuteExit } from '../agent/lifecycle.ts';
import { reopen, setMark } from '../agent/marks.ts';
import { type Check, exitOf, isAutomode } from '../agent/state.ts';
import type { Step } from '../agent/transition.ts';
import { queue } from '../messages/outbox.ts';
import { checkFailure, protectionFailure } from '../messages/prompts.ts';
import { isVerified } from '../rules/recheck.ts';
import { attribute, type FileChange, type WorkSample } from './attribution.ts';

// From a claim of being done to the mark. "Checked" names the very tree that passed, and holds only while it stands.

const MAX_VOIDED_RUNS = 3;
const MAX_CHANGED = 200;
const JOURNAL_TAIL = 500;
const SETBACK_TAIL = 12_000;

export function claimDone(step: Step, claim: string): Step {
  const { name, mark, check, config } = step.state;
  if (mark?.kind === 'done' && !isVerified(config)) return step.say(`${name} is done already. End your turn.`);
  if (!isVerified(config)) return markDone(step, claim).say(`Noted: ${name} is done. End your turn.`);
  return check && check.phase !== 'due'
    ? step.set({ check: { ...check, overtaken: undefined } })
    : startCheck(step, claim, check);
}

/** `earlier` is a run that passed while the tree changed under it. */
function startCheck(step: Step, claim: string, earlier?: Check): Step {
  const id = step.world.newId(16);
  const { voided = 0, changedBefore = [] } = earlier ?? {};
  return step
    .set({ check: { phase: 'preparing', id, claim, voided, changedBefore, changed: [] } })
    .record('check.started', { reason: claim })
    .perform({ type: 'prepareCheck', id });
}

export function onCheckPrepared(step: Step, { id, protectedNow }: AgentEvent & { type: 'checkPrepared' }): Step {
  const { check, config } = step.state;
  if (check?.id !== id) return step;
  const touched = touchedFiles(step, protectedNow);
  if (touched.length > 0) {
    const failure = `found ${plural(touched.length, 'protected file')} changed or deleted: ${listed(touched)}`;
    return fail(step, failure, '', protectionFailure(touched));
  }
  if (!config.done.check) return pass(step, check);
  return step
    .set({ check: { ...check, phase: 'running' } })
    .setLive({ spans: [] })
    .perform({ type: 'runCheck', id, command: config.done.check });
}

export function onCheckEnded(step: Step, { id, failure, tail }: AgentEvent & { type: 'checkEnded' }): Step {
  const { check, config, setback } = step.state;
  if (check?.id !== id) return step;
  const failWith = (how: string): Step => fail(step, how, tail, checkFailure(config.done.check ?? '', how, tail));
  if (failure) return failWith(failure).when(tail.trim(), noteSetback, id, tail);
  if (check.changed.length === 0 || check.overtaken)
    return pass(step, check).when(setback && setback.success === undefined, (next) =>
      next
        .set({ setback: setback && { ...setback, success: tail.slice(-SETBACK_TAIL) } })
        .when(setback?.checkIsSlow, settleDraft),
    );
  const changed = listed(
    check.changed.map((path) => path.slice(path.lastIndexOf('/') + 1) || 'files that cannot be read'),
  );
  if (check.voided >= MAX_VOIDED_RUNS)
    return failWith(`passed, but the work tree kept changing while it ran: ${changed}`);
  return step
    .set({ check: { ...check, phase: 'due', voided: check.voided + 1, changedBefore: check.changed, changed: [] } })
    .record('check.voided', { reason: `it passed, but ${changed} changed while it ran; it runs again after the turn` });
}

export function onWorkSampled(step: Step, sample: WorkSample): Step {
  const { live, work, check, mark, context } = step.state;
  const { now } = step.world;
  const running = check?.phase === 'running' ? check : undefined;
  // kickmux's own second run, with the agent at rest, shows what the check writes each time.
  const isQuiet = running && running.voided > 0 && live.spans.length === 0 && live.observation.state !== 'working';
  // A tracked file is more likely somebody's source, so it must have changed in one more run.
  const rewrites = ({ path, before, tracked }: FileChange): boolean =>
    isQuiet === true && running.voided > Number(tracked) && (before === null || running.changedBefore.includes(path));
  const { memory, changed, byAgent } = attribute(work, sample, {
    spans: live.lastToolCallAt === undefined && live.spans.length === 0 ? undefined : live.spans,
    previousAt: live.sampledAt,
    mayHaveWorked: mark?.kind !== 'done' || context.inTurn || live.spans.length > 0,
    now,
    check: running && { rewrites },
  });
  const sampled = step
    .set({ work: memory })
    .setLive({ sampledAt: sample.at, sampling: false, spans: live.spans.filter(({ to = now }) => to >= sample.at) });
  // A protected file may be one that git ignores.
  if (changed.length === 0 && !(sample.protectedNow && touchedFiles(step, sample.protectedNow).length > 0))
    return sampled;
  const noted = running
    ? sampled.set({ check: { ...running, changed: [...running.changed, ...changed].slice(0, MAX_CHANGED) } })
    : sampled;
  if (mark?.kind !== 'done' || mark.outdated === 'by the agent' || !isVerified(step.state.config)) return noted;
  return noted.set({
    mark: {
      ...mark,
      outdated: byAgent || (changed.length === 0 && live.spans.length > 0) ? 'by the agent' : 'by others',
    },
  });
}

function touchedFiles({ state: { protectedFiles = {} } }: Step, now: Readonly<Record<string, string>>): string[] {
  return Object.keys(protectedFiles).filter((file) => now[file] !== protectedFiles[file]);
}

function noteSetback(step: Step, id: string, tail: string): Step {
  const open = step.state.setback?.success === undefined ? step.state.setback : undefined;
  const earlier = open && open.failure !== tail ? `${open.failure}\n` : '';
  return step
    .set({ setback: { id, ...open, failure: (earlier + tail).slice(-SETBACK_TAIL) } })
    .perform({ type: 'matchLessons', text: tail, isOutput: true });
}

export function noteSlowCheck(step: Step): Step {
  const { setback, check } = step.state;
  return check && setback && setback.success === undefined
    ? step.set({ setback: { ...setback, checkIsSlow: true } })
    : step;
}

function settleDraft(step: Step): Step {
  return step.perform({ type: 'settleDraft' });
}

function pass(step: Step, { claim, overtaken }: Check): Step {
  return step
    .set({ check: undefined })
    .record('check.passed', { tree: step.state.work.tree })
    .when(!overtaken, markDone, claim);
}

function markDone(step: Step, claim: string): Step {
  const { mark, config, work } = step.state;
  const tree = config.done.check ? work.tree : undefined;
  const { now } = step.world;
  if (mark?.kind === 'done') return step.set({ mark: { kind: 'done', reason: mark.reason, at: mark.at, tree } });
  const how = config.done.check ? 'checked' : 'claimed';
  return setMark(step, { kind: 'done', reason: `${how}: ${claim}`, at: now, tree }, tree ? 'passed' : 'claimed');
}

/** In automode the news rides with a tool hook or a prompt kick, so the kick's breaker bounds a loop of false claims. */
function fail(before: Step, failure: string, tail: string, text: string): Step {
  const { mark, context, lifecycle, setback } = before.state;
  const step = before
    .set({ check: undefined })
    .record('check.failed', { reason: `it ${failure}`, tail: withoutStackFrames(tail).slice(-JOURNAL_TAIL) })
    .perform({ type: 'recordContextEnd', context: context.id, end: 'check-failed' })
    .when(setback?.checkIsSlow, settleDraft);
  const wasDone = mark?.kind === 'done';
  // The person may be the one at work in the tree, and no agent is woken to edit under their hands.
  const isOthers = wasDone && mark.outdated === 'by others' && !step.world.headless;
  const reason = `the work tree changed after it was done, and now its check ${failure}`;
  const cannotMend = wasDone && (isOthers || lifecycle.phase === 'retired');
  return step
    .when(wasDone, reopen, 'its check fails now')
    .when(cannotMend, setMark, { kind: 'stalled', reason }, 'stalled')
    .pipe(refuteExit)
    .setLive({ hurry: 'check' })
    .pipe(queue, {
      kind: 'nudge',
      text,
      wakes: !cannotMend && (!isAutomode(step.state) || exitOf(step.state) !== null),
    });
}

function listed(names: readonly string[]): string {
  return `${names.slice(0, 5).join(', ')}${names.length > 5 ? ` and ${names.length - 5} more` : ''}`;
}
