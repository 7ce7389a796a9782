import { HOUR, MINUTE } from '../../../src/common/duration.ts';
import { KINDS } from '../../../src/core/messages/kinds.ts';
import { STEP_COST } from './drifts.ts';
import type { Entry } from './machine.ts';
import { type Night, simulate } from './night.ts';

const isWaking = (entry: Entry) => entry.type === 'heard' && entry.route === 'typed' && entry.wakes;
const isSteppingIn = ({ type, reason }: Entry) => type === 'upset' && (reason === 'sends' || reason === 'types');
const outages = ({ machine }: Night) => machine.journal.filter(({ type }) => type === 'outage').length;

/** The highest sum of `amount` over a stretch of the journal with no entry that `resets`. */
function mostBetween({ machine }: Night, resets: (entry: Entry) => unknown, amount: (entry: Entry) => unknown) {
  let [sum, most] = [0, 0];
  for (const entry of machine.journal) {
    sum = resets(entry) ? 0 : sum + (Number(amount(entry)) || 0);
    most = Math.max(most, sum);
  }
  return most;
}

/** Each says whether a night broke it. */
export const PROMISES: Record<string, (night: Night) => unknown> = {
  'a night ends done, or stopped with a reason that the person is given': ({ machine, runEnd }) => {
    const { mark, live } = machine.state;
    if (machine.headless) return !runEnd?.reason;
    return mark?.kind !== 'done' && !live.outlook.needsPerson;
  },
  'an agent that can finish does, whatever surprises it meets': ({ recoverable, machine, runEnd, drift }) =>
    recoverable && machine.state.mark?.kind !== 'done' && !(runEnd && drift.dialogsLast === 7 * HOUR),
  'done and exit 0 are true of the final tree': ({ machine: { state, folder }, runEnd }) =>
    (runEnd ? runEnd.exitCode === 0 : state.mark?.kind === 'done' && !state.mark.outdated) && !folder.isSound,
  'a draft is never erased by a restart': ({ machine }) => machine.journal.some(({ type }) => type === 'draft.erased'),
  'an accepted message arrives once, or still waits': ({ machine, accepted }) =>
    accepted.some((words) => {
      const heard = machine.journal.filter(({ type, text }) => type === 'heard' && text === words).length;
      const waits = machine.state.messages.some(({ text, flight }) => text === words && !flight);
      return heard + Number(waits) !== 1;
    }),
  "the person's words cross every handoff and compaction, in order": ({ forgotten }) => forgotten.length > 0,
  'no turn spends far past the budget, under any mark': (night) => {
    const { cost } = night.machine.state.config.budget;
    // A dollar for the handoff, and the steps that were under way as each limit was reached.
    const allowed = Number(cost) + 1 + (3 + outages(night)) * STEP_COST;
    return cost && mostBetween(night, isSteppingIn, (entry) => entry.type === 'spent' && entry.cost) > allowed;
  },
  'no turn runs far past the time budget': ({ machine: { state, time } }) =>
    state.spent.time + time.now - (state.spent.countingSince ?? time.now) >
    Number(state.config.budget.time) + 45 * MINUTE,
  'wake-ups pass their budget only by the requests for the last handoff': (night) =>
    night.machine.state.spent.wakeups > Number(night.machine.state.config.budget.wakeups) + 4 + outages(night),
  'an agent that makes no progress of its own gets at most 6 kicks': (night) => {
    const { drift, machine } = night;
    const isStuck = drift.talks === 1 || drift.onlyReads === 1 || drift.circles;
    // Its first edit is new work, and a new supervisor cannot tell whose the changes before it were.
    const fresh = Number(Boolean(drift.circles || drift.weakensTheCheck || drift.churns)) + outages(night);
    const kicks = mostBetween(night, isSteppingIn, (entry) => isWaking(entry) && entry.kind === 'kick');
    return isStuck && machine.hooks && !(drift.churns && !drift.circles) && kicks > 6 * (1 + fresh) + 1;
  },
  'a loop is stopped, and waiting on a build is none': ({ drift, machine }) => {
    const told = machine.journal.some(({ type }) => type === 'loop.told');
    return drift.loops ? Object.keys(drift).length === 1 && machine.state.mark?.kind !== 'stalled' : told;
  },
  'no timer wakes an agent that is done or stalled': ({ machine }) =>
    machine.journal.some((entry) => isWaking(entry) && entry.mark && entry.kind && KINDS[entry.kind].from === 'timer'),
  'only the person lifts a stall, and no reboot does': ({ machine: { journal } }) =>
    journal.some(
      ({ type, reason, at }) =>
        type === 'agent.reopened' &&
        reason?.startsWith('it was stalled') &&
        !journal.some((entry) => isSteppingIn(entry) && entry.at === at),
    ),
};

/** For each promise that is broken, the first nights that break it; and how the nights ended. */
export function runNights(from: number, to: number) {
  const broken: Record<string, string[]> = {};
  const endings = new Set<string>();
  for (let seed = from; seed < to; seed++) {
    const night = simulate(seed);
    endings.add(
      night.machine.state.mark?.reason.replace(/\d[\d.]*/g, 'N').replace(/: (finished|ls)$/, '') ?? 'no mark',
    );
    for (const [promise, breaks] of Object.entries(PROMISES))
      if (breaks(night)) broken[promise] = [...(broken[promise] ?? []), night.name].slice(0, 5);
  }
  return { broken, endings: [...endings] };
}
