import { loadProfile } from '../../../src/clis/profile.ts';
import { HOUR, MINUTE, SECOND } from '../../../src/common/duration.ts';
import { agentConfig } from '../../../src/config/schema.ts';
import { nextRunStep, type RunEnd } from '../../../src/core/run-end.ts';
import { type Drift, driftingMind, HOPELESS, RECOVERABLE } from './drifts.ts';
import { FILES } from './folder.ts';
import { Machine } from './machine.ts';
import { type Chance, chanceFrom, Time } from './time.ts';

const DRIFTS = Object.entries({ ...RECOVERABLE, ...HOPELESS });
const PROFILES = { hooked: loadProfile('claude', ['claude'], '/'), plain: loadProfile('generic', ['agent'], '/') };
const LONGEST_NIGHT = 200 * HOUR;
export const TASK_TEXT = 'WORDS-0.';

const configs = new Map<string, ReturnType<typeof agentConfig>>();

export function machineWith(time: Time, written: object, drift: Drift, chance: Chance, hooks = true) {
  const key = JSON.stringify(written);
  const done = { check: 'check', protect: ['test'] };
  const config =
    configs.get(key) ?? agentConfig({ command: 'agent', prompt: TASK_TEXT, automode: true, done, ...written });
  configs.set(key, config);
  const spec = { name: 'main', config, profile: hooks ? PROFILES.hooked : PROFILES.plain, configured: true };
  const machine: Machine = new Machine(
    time,
    spec,
    driftingMind(drift, chance, time, () => machine.folder),
  );
  machine.hooks = hooks;
  return machine;
}

export interface Night {
  name: string;
  drift: Drift;
  recoverable: boolean;
  machine: Machine;
  /** How `kickmux run` ended, in a headless night. */
  runEnd?: RunEnd;
  /** Moments at which the model was at work without something that the person had said. */
  forgotten: string[];
  /** The person's messages and peers' nudges that kickmux accepted. */
  accepted: string[];
}

/** Every drift has its turn alone, and in every other night it comes with a second one. */
export function simulate(seed: number): Night {
  const chance = chanceFrom(seed);
  const { pick, happens } = chance;
  const chosen = [DRIFTS[(seed >> 1) % DRIFTS.length], ...(seed % 2 ? [pick(DRIFTS)] : [])];
  const drift: Drift = Object.assign({}, ...chosen.map(([, each]) => each));
  const recoverable = chosen.every(([name]) => name in RECOVERABLE);
  // Without hooks, kickmux sees neither calls nor cost.
  const hooks = Boolean(drift.loops || drift.runsAwayAfterDone) || happens(0.85);
  const limits = recoverable ? [{ time: '6h' }] : [{ time: '3h' }, { time: '3h', wakeups: 8 }, { time: '3h', cost: 3 }];
  const written = {
    skills: ['style'],
    tabs: happens(0.1) ? ['helper'] : [],
    refresh: pick([{ every: '90m' }, { cron: '0 * * * *' }, false]),
    budget: pick(hooks ? limits : limits.slice(0, 2)),
  };
  const machine = machineWith(new Time(), written, drift, chance, hooks);
  machine.headless = happens(0.3);
  machine.checkTakes = pick([SECOND, 20 * SECOND, 10 * MINUTE]);
  machine.checkWrites = pick([undefined, '/p/junit.xml', '/p/stamp']);

  const name = `night ${seed}, in which the agent ${chosen.map(([each]) => each).join(' and ')}`;
  const night: Night = { name, drift, recoverable, machine, forgotten: [], accepted: [] };
  const said = watchWords(night);
  if (hooks && happens(0.15)) runServer(machine, chance);
  if (machine.headless) runHeadless(night);
  else attend(night, chance, said);
  return night;
}

/** What the person has said and the agent has heard, which it must know from then on. */
function watchWords({ machine, forgotten }: Night) {
  const said = [TASK_TEXT];
  machine.onHeard = ({ kind, text, opening }, conversation) => {
    if (kind === 'send' && !said.includes(text)) said.push(text);
    const isReminder = text.startsWith('Your context was compacted');
    // A reminder may come in the same breath as a new message, or before one that is still on its way.
    if (!opening && !isReminder) return;
    const places = said.map((words) => text.indexOf(words));
    const known = places.filter((place) => place >= 0);
    const isOrdered = known.every((place, index) => index === 0 || place > (known[index - 1] as number));
    const lacks = said.some((words, index) => places[index] === -1 && !conversation.text.includes(words));
    if (lacks || !isOrdered) forgotten.push(text);
  };
  return said;
}

/** A dev server that appends to its output all night. */
function runServer({ time, folder }: Machine, { between }: Chance) {
  const append = () => {
    folder.write(FILES.output, `${time.now}`, true);
    time.after(between(20 * SECOND, 80 * SECOND), append);
  };
  append();
}

function runHeadless(night: Night) {
  const { machine } = night;
  const { time } = machine;
  const review = () => {
    const step = nextRunStep([machine.state], time.now);
    if (step.next === 'end') night.runEnd = step;
    else if (step.next === 'blocked') night.runEnd = { exitCode: 3, reason: step.reason };
    else if (step.next === 'wait') time.at(step.until ?? Infinity, review);
    else machine.tell({ type: step.next });
  };
  machine.onStep = () => (machine.state.mark || machine.state.rules.attention?.told) && time.after(0, review);
  time.run(LONGEST_NIGHT, () => night.runEnd !== undefined);
}

/** A night under `kickmux up`, with a person, peers, a laptop's sleep and a supervisor that may die at any step. */
function attend({ machine, accepted }: Night, { pick, happens, between }: Chance, said: string[]) {
  const { time } = machine;
  let words = 0;
  const upsets: Record<string, () => unknown> = {
    sends: () => {
      const text = `WORDS-${++words}.`;
      if (machine.tell({ type: 'personSent', text })) accepted.push(text);
    },
    nudges: () => {
      const text = `NUDGE-${++words}.`;
      if (machine.tell({ type: 'nudged', text })) accepted.push(text);
    },
    types: () => {
      const text = `WORDS-${++words}.`;
      const { cli } = machine;
      if (
        !machine.hooks ||
        !cli?.takesTyping ||
        !cli.conversation.text ||
        !machine.tell({ type: 'personTyped', enter: true })
      )
        return;
      cli.prompt([], text);
      if (machine.isSupervised) said.push(text);
    },
    drafts: () => {
      const { cli } = machine;
      cli?.draft(true);
      time.after(between(SECOND, 9 * MINUTE), () => cli?.draft(false));
    },
    pauses: () => {
      machine.paused = true;
      machine.tell({ type: 'tick' });
      time.after(between(MINUTE, HOUR), () => {
        machine.paused = false;
        machine.tell({ type: 'tick' });
      });
    },
    sleeps: () => {
      time.offset += between(MINUTE, 8 * HOUR);
      machine.tell({ type: 'tick' });
    },
    'goes down': () => machine.fail('down'),
    'loses power': () => machine.fail('power cut'),
  };
  let pending = between(0, 4);
  for (let count = pending; count > 0; count--) {
    const [type, upset] = pick(Object.entries(upsets));
    time.after(between(MINUTE, 2 * HOUR), () => {
      pending--;
      machine.note('upset', { reason: type });
      upset();
    });
  }
  const crashAt = [between(1, 40), between(1, 300)].slice(0, between(0, 2));
  const outage = happens(0.6) ? 'killed' : 'power cut';
  let steps = 0;
  machine.crashes = () => (crashAt.includes(++steps) ? outage : undefined);

  const hasStopped = () => {
    const { mark, live, check, messages } = machine.state;
    const isOver = mark && !check && live.observation.state !== 'working' && !messages.some(({ flight }) => flight);
    return Boolean(pending === 0 && machine.isSupervised && !machine.paused && isOver);
  };
  // It runs on after the agent has stopped, to show that nothing wakes it.
  for (let rounds = 0; rounds < 10 && (rounds === 0 || !hasStopped()); rounds++) {
    time.run(LONGEST_NIGHT / 10, hasStopped);
    time.run(HOUR / 4);
  }
}
