import type { ReplyLimits } from '../../clis/adapter.ts';
import { MINUTE } from '../../common/duration.ts';
import type { Message } from '../../core/messages/message.ts';

const WAIT_FOR_TURNS_END = MINUTE;

/** Text that a hook's reply would change is better typed. If the turn goes on too long for that, it goes as a file. */
export class Detour {
  #waiting: { id: string; since: number } | undefined;

  /** Only a lesson or a handoff request overtakes a message that waits to be typed. */
  mayRide(riders: Message[], { unsafe }: ReplyLimits, now: number): Message[] {
    const first = riders.find(({ wakes, kind, text }) => wakes && kind !== 'handoff' && unsafe?.test(text));
    if (!first) return riders;
    if (this.#waiting?.id !== first.id) this.#waiting = { id: first.id, since: now };
    if (now >= this.#waiting.since + WAIT_FOR_TURNS_END) return riders;
    return riders.filter((each, at) => at < riders.indexOf(first) || !each.wakes || each.kind === 'handoff');
  }
}
