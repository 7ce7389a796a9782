import { formatDuration } from '../../common/duration.ts';
import { plural } from '../../common/text.ts';
import { mayAsk } from './budget.ts';
import { backOff, type Decision, type Facts, type Rule, type RuleFacts, turnIsOver, whyNotWake } from './rule.ts';

const LONGEST_BACK_OFF = 16;

interface TabKickState {
  /** Reminders since a tab was last put to work. */
  ignored: number;
  remindedAt: number | null;
}

/** Reminds an agent of helper tabs that have sat idle. */
export const tabKick: Rule<TabKickState> = {
  initial: { ignored: 0, remindedAt: null },
  forgetsOn: ['context'],
  decide(facts: RuleFacts, state: TabKickState, now: number): Decision<TabKickState> {
    const idle = facts.tabs.filter((tab) => tab.state === 'idle');
    const wakes = !whyNotWake(facts);
    const reachable = facts.state === 'working' || (wakes && turnIsOver(facts.state) && !facts.checking);
    if (idle.length === 0 || !reachable || facts.paused || facts.mark || facts.hold || !mayAsk(facts)) return {};

    const { remindedAt } = state;
    const heeded = remindedAt !== null && facts.tabs.some((tab) => tab.since > remindedAt);
    const ignored = heeded ? 0 : state.ignored;
    const { tabsIdle } = facts.config.kick;
    const from = Math.max(Math.min(...idle.map((tab) => tab.since)), facts.contextStartedAt, remindedAt ?? 0);
    const at = from + backOff(tabsIdle, ignored, tabsIdle * LONGEST_BACK_OFF);
    if (now < at) return { upcoming: { what: 'tabs', from, at } };
    return {
      state: { ignored: ignored + 1, remindedAt: now },
      actions: [{ do: 'send', kind: 'tabs', text: reminder(facts, now), wakes }],
    };
  },
};

function reminder({ tabs }: Facts, now: number): string {
  const states = tabs.map(({ name, state, since }) => `${name} ${state} for ${formatDuration(now - since)}`).join(', ');
  return `You have ${plural(tabs.length, 'helper tab')}: ${states}. Send your next hard sub-question now with \`kickmux ask "..."\`, then carry on with your own work. The answer comes as a message.`;
}
