import type { AgentMark, AgentState, AgentStatus } from '../src/protocol/status.ts';
import type { Tone } from './theme.ts';

/** How an agent's state looks. Each has its own sign and word, so that none is told by colour alone. */
export interface Badge {
  sign: string;
  word: string;
  tone: Tone;
}

export const UNSEEN: string = '◉';

const LOOKS: Record<AgentState | AgentMark, [sign: string, tone: Tone]> = {
  starting: ['◌', 'quiet'],
  working: ['●', 'good'],
  idle: ['○', 'plain'],
  waiting: ['◐', 'accent'],
  blocked: ['◆', 'warning'],
  limited: ['◔', 'calm'],
  error: ['✗', 'bad'],
  unknown: ['·', 'quiet'],
  exited: ['■', 'quiet'],
  stalled: ['▲', 'bad'],
  paused: ['‖', 'calm'],
  done: ['✓', 'good'],
};

export function badgeOf({ state, mark, needsPerson, unseen }: AgentStatus): Badge {
  const busy = state === 'working' && mark !== 'stalled';
  const shown = mark !== 'stalled' && needsPerson ? 'blocked' : busy || state === 'blocked' ? state : (mark ?? state);
  if (unseen && (shown === 'idle' || shown === 'done'))
    return { sign: UNSEEN, word: shown === 'done' ? shown : 'unseen', tone: 'accent' };
  const [sign, tone] = LOOKS[shown];
  return { sign, word: shown === 'blocked' ? 'needs you' : shown, tone };
}

export function needsYou({ state, mark, needsPerson }: AgentStatus): boolean {
  return Boolean(needsPerson) || state === 'blocked' || mark === 'stalled';
}
