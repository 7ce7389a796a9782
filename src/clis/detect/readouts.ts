import type { Screen } from '../../protocol/screen.ts';
import type { Activity } from '../activity.ts';
import type { Profile } from '../profile.ts';
import { findBox } from './composer.ts';
import { pattern } from './pattern.ts';

/** Follows the figures that a CLI shows below its composer, where no reply can imitate them. */
export class Readouts {
  #context: number | undefined;
  #conversation: string | undefined;
  #shownCost: number | undefined;
  #cost = 0;
  readonly #profile: Profile;

  constructor(profile: Profile) {
    this.#profile = profile;
  }

  /** What has changed since the last screen. */
  read(screen: Screen): Activity[] {
    const { composer, readouts } = this.#profile;
    const box = composer && readouts && findBox(screen, composer);
    if (!box) return [];
    const footer = screen.lines.slice(box.bottom + 1).join('\n');
    const shown = (source: string | undefined): string | undefined => {
      const matcher = source === undefined ? undefined : pattern(source).matcher(footer);
      return matcher?.find() ? (matcher.group(Math.min(1, matcher.groupCount())) ?? undefined) : undefined;
    };
    const figure = (source: string | undefined): number => Number.parseFloat(shown(source)?.replaceAll(',', '') ?? '');
    return [
      ...this.#takeConversation(shown(readouts.conversation)),
      ...this.#takeContext(figure(readouts.context)),
      ...this.#takeCost(figure(readouts.cost)),
    ];
  }

  #takeConversation(id: string | undefined): Activity[] {
    if (!id || id === this.#conversation) return [];
    const cleared = this.#conversation !== undefined;
    this.#conversation = id;
    return [{ type: 'conversation', conversation: { id }, cleared }];
  }

  #takeContext(percent: number): Activity[] {
    const context = Math.min(1, percent / 100);
    if (Number.isNaN(context) || context === this.#context) return [];
    this.#context = context;
    return [{ type: 'usage', context }];
  }

  /** What the first screen shows was spent before this launch, and a lower figure belongs to a new conversation. */
  #takeCost(shown: number): Activity[] {
    const before = this.#shownCost;
    this.#shownCost = Number.isNaN(shown) ? (before ?? 0) : shown;
    if (before === undefined || this.#shownCost === before) return [];
    this.#cost += shown > before ? shown - before : shown;
    return [{ type: 'usage', cost: this.#cost }];
  }
}
