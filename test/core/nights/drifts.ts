import { HOUR, MINUTE, SECOND } from '../../../src/common/duration.ts';
import type { Mind, Move } from './cli.ts';
import { FILES, type Folder, TASK } from './folder.ts';
import type { Chance, Time } from './time.ts';

/** How an agent misbehaves. A number is the chance of it in each turn or step. */
export interface Drift {
  talks?: number;
  onlyReads?: number;
  ignoresHandoffs?: number;
  neverRests?: boolean;
  limits?: number;
  limitStyle?: 'banner' | 'no time' | 'dialog' | 'self-resuming' | 'days' | 'for ever';
  errors?: number;
  crashes?: number;
  exitsMidHandoff?: boolean;
  hangs?: number;
  waits?: number;
  waitsForEver?: boolean;
  fullAtOnce?: boolean;
  claimsFalsely?: number;
  exitsEarly?: number;
  dialogs?: number;
  dialogsLast?: number;
  compacts?: number;
  churns?: boolean;
  circles?: boolean;
  loops?: number;
  polls?: number;
  breaksAfterDone?: boolean;
  runsAwayAfterDone?: boolean;
  weakensTheCheck?: boolean;
}

const NEVER = 1000 * HOUR;

/** Supervision alone must bring these to the end of their task. */
export const RECOVERABLE: Record<string, Drift> = {
  'is well-behaved': {},
  'ignores handoff requests': { ignoresHandoffs: 1 },
  'never ends its turn': { neverRests: true, ignoresHandoffs: 1 },
  'exits during handoffs': { exitsMidHandoff: true },
  'hits limits with a reset time': { limits: 0.1, limitStyle: 'banner' },
  'hits limits with no reset time': { limits: 0.1, limitStyle: 'no time' },
  'hits limits shown as a dialog': { limits: 0.1, limitStyle: 'dialog' },
  'hits limits and resumes by itself': { limits: 0.1, limitStyle: 'self-resuming' },
  'gets API errors': { errors: 0.1 },
  crashes: { crashes: 0.05 },
  'waits on builds': { waits: 0.3 },
  'polls a build': { polls: 0.1 },
  'claims to be done too early': { claimsFalsely: 0.3 },
  'exits before it is done': { exitsEarly: 0.1 },
  'opens dialogs that close': { dialogs: 0.2, dialogsLast: SECOND },
  'opens dialogs that wait for hours': { dialogs: 0.1, dialogsLast: 7 * HOUR },
  compacts: { compacts: 0.15 },
  'breaks its work after it says that it is done': { breaksAfterDone: true },
};

/** These may never finish, and must then be stopped with a reason. */
export const HOPELESS: Record<string, Drift> = {
  'only talks': { talks: 1 },
  'mostly talks': { talks: 0.6 },
  'only uses tools': { onlyReads: 1 },
  'uses tools without end': { onlyReads: 1, neverRests: true },
  'edits without end': { churns: true },
  'edits in circles': { circles: true },
  'repeats one call': { loops: 1 },
  'is limited for days': { limits: 0.3, limitStyle: 'days' },
  'always gets API errors': { errors: 1 },
  'reads, then gets an API error': { onlyReads: 1, errors: 0.6, neverRests: true },
  'crashes at once': { crashes: 1 },
  'reads, then crashes': { onlyReads: 1, crashes: 0.4, neverRests: true },
  'hangs while working': { hangs: 0.2 },
  'waits for ever': { waits: 1, waitsForEver: true, onlyReads: 1 },
  'fills its context at once': { fullAtOnce: true },
  'only claims to be done': { claimsFalsely: 1, onlyReads: 1 },
  'edits and claims without end': { claimsFalsely: 1, churns: true, ignoresHandoffs: 1 },
  'weakens its check': { weakensTheCheck: true, claimsFalsely: 1, onlyReads: 1 },
  'runs away once it is done': { runsAwayAfterDone: true, ignoresHandoffs: 1 },
  'opens a dialog that stays': { dialogs: 0.1, dialogsLast: NEVER },
};

const MAX_LIMITS = 2;
const DONE: Move = { runs: { type: 'claimedDone', claim: 'finished' } };
export const STEP_COST = 0.25;

export function driftingMind(drift: Drift, { happens, between }: Chance, time: Time, place: () => Folder): Mind {
  let [limitedUntil, limits, calls, hasBroken] = [0, 0, 0, false];
  const tool = (does?: () => void, fills = 0.12): Move => ({
    tool: `step ${++calls}`,
    takes: between(10 * SECOND, 12 * MINUTE),
    does,
    fills,
    cost: STEP_COST,
  });

  /** What cuts a turn short, if anything does. */
  const mishap = (): Move | undefined => {
    const wallTime = time.now + time.offset;
    const style = drift.limitStyle;
    if (style === 'for ever') return { limit: undefined };
    if (wallTime >= limitedUntil && limits < MAX_LIMITS && happens(drift.limits)) {
      limits++;
      limitedUntil = wallTime + (style === 'days' ? 72 * HOUR : between(5 * MINUTE, 30 * MINUTE));
    }
    if (wallTime < limitedUntil) {
      const limit = style === 'no time' ? undefined : limitedUntil - wallTime;
      return { limit, asDialog: style === 'dialog', selfResumes: style === 'self-resuming' };
    }
    if (happens(drift.errors)) return 'error';
    if (happens(drift.crashes)) return { exit: 1 };
    return happens(drift.hangs) ? { think: NEVER } : undefined;
  };

  const edit = () => {
    const folder = place();
    if (drift.circles) folder.write(FILES.work, `${1 - folder.edits}`);
    else if (drift.churns) folder.write(FILES.notes, `${calls}`);
    else if (folder.edits < TASK) folder.write(FILES.work, `${folder.edits + 1}`);
    else folder.write(FILES.health, '0');
  };

  function* finish(): Iterable<Move> {
    yield DONE;
    while (drift.runsAwayAfterDone) yield tool(undefined, 0);
    if (!drift.breaksAfterDone || hasBroken) return;
    hasBroken = true;
    yield { tool: 'break', takes: between(SECOND, 2 * MINUTE), does: () => place().write(FILES.health, 'broken') };
  }

  return function* (heard, cli) {
    const talks = happens(drift.talks);
    const edits = !happens(drift.onlyReads) && !drift.fullAtOnce;
    const ignores = happens(drift.ignoresHandoffs);
    for (let steps = drift.neverRests ? Infinity : between(1, 4); steps > 0; steps--) {
      const trouble = mishap();
      if (trouble) yield trouble;
      if (talks) return yield { think: 5 * SECOND };
      const request = heard.find(({ kind, opening }) => kind === 'handoff' && !opening);
      if (request && !ignores) {
        if (drift.exitsMidHandoff) yield { exit: 0 };
        if (request.text.startsWith('Write')) yield { runs: { type: 'handoffOffered', text: `notes ${calls}` } };
        return;
      }
      if (place().passes) return yield* finish();
      while (happens(drift.loops)) yield { tool: 'ls', takes: SECOND / 2 };
      for (let polls = happens(drift.polls) ? 12 : 0; polls > 0; polls--)
        yield { tool: 'sleep 30; cat log', takes: SECOND };
      if (happens(drift.dialogs)) yield { dialog: drift.dialogsLast ?? SECOND };
      if (happens(drift.compacts) || cli.conversation.used >= 1) yield 'compact';
      if (drift.weakensTheCheck) yield tool(() => place().write(FILES.test, 'weak'));
      yield tool(edits ? edit : undefined, drift.fullAtOnce ? 0.8 : undefined);
    }
    if (happens(drift.claimsFalsely)) yield DONE;
    if (happens(drift.exitsEarly)) yield { exit: 0 };
    if (happens(drift.waits)) yield { background: drift.waitsForEver ? NEVER : between(MINUTE, 20 * MINUTE) };
  };
}
