import * as fc from 'fast-check';
import { render } from 'ink-testing-library';
import type { ReactElement } from 'react';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { AgentBar } from '../../components/agent-bar.tsx';
import { badgeOf } from '../../components/badge.ts';
import { Edge } from '../../components/box.tsx';
import { AGENT_MARKS, AGENT_STATES, type AgentStatus } from '../../src/protocol/status.ts';

function drawn(element: ReactElement) {
  const { lastFrame, unmount } = render(element);
  const frame = (lastFrame() ?? '').replace(/\x1b\[[\d;]*m/g, '');
  unmount();
  return frame;
}

const badge = (status: Partial<AgentStatus>) => badgeOf({ state: 'idle', mark: null, ...status } as AgentStatus);

test('every state and mark has a sign and a word of its own, so none is told by colour alone', () => {
  // A question from the agent is `blocked` as a dialog is, and looks the same.
  const marks = AGENT_MARKS.filter((mark) => mark !== 'blocked');
  const badges = [
    ...AGENT_STATES.map((state) => badge({ state })),
    ...marks.map((mark) => badge({ mark })),
    badge({ unseen: true }),
  ];
  for (const part of ['sign', 'word'] as const)
    expect(new Set(badges.map((each) => each[part])).size).toBe(badges.length);
});

test('a crowded bar keeps the focused agent, and shows that one out of sight needs you', () => {
  const agents = Array.from({ length: 30 }, (_, n) => ({
    name: `a${n + 1}`,
    badge: badge({ state: n ? 'idle' : 'blocked' }),
  }));
  const bar = drawn(<AgentBar width={60} agents={agents} focused="a20" paused={false} caption={undefined} />);
  expect(bar).toMatch(/^ ‹\d+◆ .* 20 a20 {2}○ idle .* \d+›/);
});

test('any label leaves an edge exactly as wide as its box, with no control character', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '你', '👍', '\n', '\t', '\x1b[2J', '\x07'), maxLength: 60 });
  const holds = (width: number, label: string) => {
    const line = drawn(<Edge width={width} edge="top" tone="plain" label={[{ text: label }]} />);
    expect([stringWidth(line), /\p{Cc}/u.test(line)]).toEqual([width, false]);
  };
  fc.assert(fc.property(fc.integer({ min: 8, max: 90 }), text, holds), { seed: 1 });
});
