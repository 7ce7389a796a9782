import { expect, test } from 'vitest';
import { MINUTE } from '../../src/common/duration.ts';
import { decline } from '../../src/core/rules/decline.ts';
import type { RuleFacts } from '../../src/core/rules/rule.ts';

test('a refusal whose key never goes in is tried again, and then left to the person', () => {
  const dialog = { id: 'a-1', kind: 'permission', summary: 'make', since: 0, touched: false };
  const facts = { state: 'blocked', config: { declineAfter: MINUTE }, dialog } as RuleFacts;
  let state = decline.initial;
  const done = [];
  for (let now = MINUTE; now < 20 * MINUTE; now += MINUTE) {
    const decision = decline.decide(facts, state, now);
    state = decision.state ?? state;
    done.push(...(decision.actions ?? []));
  }
  expect(done).toMatchObject([...Array(3).fill({ do: 'decline', id: 'a-1' }), { type: 'dialog.left' }]);
});
