import { HOUR } from '../common/duration.ts';
import { plural } from '../common/text.ts';
import type { Answer, InboxItem, InboxKind } from '../protocol/inbox.ts';
import type { Notice } from './ntfy.ts';

/** ntfy takes 4,096 bytes, but the push services cut a whole notification at about 4,000, buttons included. */
const MAX_TEXT_BYTES = 2500;
const BUTTON_LIFE = 12 * HOUR;
const REMEMBERED_CALLS = 500;
const WRAPPED_WORD = /(?<!\S)(?:Bearer )?\S+(?:\n *\S+)+/g;
const PRESS = /^kickmux-button (\S+) (\S+)$/;

const HEADLINES: Record<InboxKind, string> = {
  permission: 'asks permission',
  question: 'asks',
  plan: 'has a plan',
  blocked: 'is blocked',
  stalled: 'has stalled',
  attention: 'needs you',
  task: 'is parked',
  lesson: 'is a draft',
};

interface Call {
  item: Pick<InboxItem, 'id' | 'agent'>;
  expiresAt: number;
  /** What each of its buttons answers, by its secret. Empty once one has been pressed. */
  buttons: Map<string, Answer>;
  /** The server's time when it went out. */
  sentAt?: number;
}

/** What a message from the phone asks for. `tell` does nothing but say why. */
export type Wish =
  | { do: 'answer'; id: string; answer: Answer }
  | { do: 'send'; agent: string; text: string }
  | { do: 'tell'; text: string };

export interface CallsOptions {
  /** Tells this server's buttons from those of a headless run on the same topic. */
  owner: string;
  secret(): string;
  redact(text: string): string;
}

export const UNTRUSTED: string =
  'Nothing was done: this topic has no access control, so it takes only Deny. Use `kickmux answer`, or `kickmux phone --trust-topic`.';

/** The text, or as much of it as a notification holds. */
export function fitted(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_TEXT_BYTES));
  return read === text.length ? text : `${text.slice(0, read)}…`;
}

/** A dialog's rows are as wide as its pane, so a secret may be in pieces that the redactor does not know. */
function hideWrapped(text: string, redact: CallsOptions['redact']): string {
  return text.replace(WRAPPED_WORD, (pieces) => {
    const word = pieces.replace(/^Bearer\s+/, 'Bearer ').replace(/\n */g, '');
    return redact(word) === word ? pieces : '[redacted]';
  });
}

/** What the phone has been shown, and so what its buttons and replies may answer. It does no I/O. */
export class Calls {
  readonly #calls: Call[] = [];
  readonly #options: CallsOptions;

  constructor(options: CallsOptions) {
    this.#options = options;
  }

  /** The notification for an item. It has an Allow button only if the topic is `trusted` and it shows the whole request. */
  call(item: InboxItem, trusted: boolean, now: number): Notice {
    const { owner, secret, redact } = this.#options;
    // The screen that comes with such an item may hold a login code, which no redactor knows.
    const told = item.kind === 'attention' ? item.title : item.text;
    const text = fitted(redact(hideWrapped(told, redact)));
    const whole = text === item.text;
    const offered = item.answers.filter((type) => type === 'deny' || (type === 'allow' && trusted && whole));
    const buttons = new Map(offered.map((type) => [secret(), { type } as Answer]));
    this.#calls.push({ item: { id: item.id, agent: item.agent }, expiresAt: now + BUTTON_LIFE, buttons });
    this.#calls.splice(0, this.#calls.length - REMEMBERED_CALLS);

    const lines = told.split('\n').length;
    const hints = [
      item.answers.includes('allow') && !whole && 'This is cut or redacted, so read and allow it in `kickmux inbox`.',
      trusted && item.answers.includes('reply') && `To reply, send "${item.agent}: your words" to this topic.`,
    ];
    return {
      // A folded notification shows only its first lines.
      title: `${item.agent ?? `A ${item.kind}`} ${HEADLINES[item.kind]}${lines > 1 ? ` (${plural(lines, 'line')})` : ''}`,
      message: [text, ...hints.filter(Boolean)].join('\n\n'),
      urgent: true,
      buttons: [...buttons].map(([key, { type }]) => ({
        label: type === 'allow' ? 'Allow' : 'Deny',
        body: `kickmux-button ${owner} ${key}`,
      })),
    };
  }

  sent(id: string, serverTime: number): void {
    const call = this.#calls.findLast(({ item }) => item.id === id);
    if (call) call.sentAt = serverTime;
  }

  static isPress(text: string): boolean {
    return text.startsWith('kickmux-button ');
  }

  /** Whether the text is the press of an Allow button that has not been used. */
  isAllow(text: string): boolean {
    const [, , key = ''] = PRESS.exec(text) ?? [];
    return this.#calls.some(({ buttons }) => buttons.get(key)?.type === 'allow');
  }

  /** Undefined for a press that is not meant for this server. */
  press(text: string, trusted: boolean, now: number): Wish | undefined {
    const [, owner, key = ''] = PRESS.exec(text) ?? [];
    if (owner !== this.#options.owner) return undefined;
    const call = this.#calls.find(({ buttons }) => buttons.has(key));
    const answer = call?.buttons.get(key);
    if (!call || !answer || now >= call.expiresAt)
      return { do: 'tell', text: 'Nothing was done: that button has been used, or has expired.' };
    if (answer.type === 'allow' && !trusted) return { do: 'tell', text: UNTRUSTED };
    call.buttons.clear();
    return { do: 'answer', id: call.item.id, answer };
  }

  /** Words are bound to a call that went out before they were written. `open` is the inbox now. */
  reply(text: string, serverTime: number, open: InboxItem[], agents: string[]): Wish {
    const [, name = '', rest = ''] = /^([^\s:]+):\s*(\S.*)$/s.exec(text) ?? [];
    const agent = agents.find((each) => each.toLowerCase() === name.toLowerCase());
    const earlier = this.#calls.filter(({ item, sentAt = Infinity }) => item.agent && sentAt <= serverTime);
    const takesWords = ({ item }: Call): boolean =>
      open.some(({ id, answers }) => id === item.id && answers.includes('reply'));
    if (agent) {
      const call = earlier.findLast((each) => each.item.agent === agent && takesWords(each));
      return call
        ? { do: 'answer', id: call.item.id, answer: { type: 'reply', text: rest } }
        : { do: 'send', agent, text: rest };
    }
    const waiting = new Set(earlier.filter(takesWords).map(({ item }) => item.id));
    const latest = earlier.at(-1)?.item.id ?? '';
    if (waiting.size === 1 && waiting.has(latest)) return { do: 'answer', id: latest, answer: { type: 'reply', text } };
    const cause = waiting.size === 0 ? 'no request waits for these words' : 'it is not clear whom these words are for';
    return {
      do: 'tell',
      text: `Nothing was done: ${cause}. Start with a name, as in "${agents[0] ?? 'agent'}: your words".`,
    };
  }
}
