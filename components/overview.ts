import fuzzysort from 'fuzzysort';
import type { AgentStatus } from '../src/protocol/status.ts';
import type { Dialog, UiState } from '../src/tui/store.ts';
import { badgeOf, needsYou } from './badge.ts';
import type { Row } from './box.tsx';
import { hintSpans } from './footer.tsx';
import { CARET, quiet, type Span, tail, widthOf } from './line.tsx';
import { column, emptyRows, listRows, type Page, pageTitle, type Room, selectedIndex } from './page.ts';
import { roughly } from './panels.ts';

const MAX_NAME = 20;

function urgency(agent: AgentStatus): number {
  return [needsYou(agent), agent.state === 'error', agent.state === 'working', true].findIndex(Boolean);
}

/** The best matches of the query, or with none the agents that need the person first. */
export function overviewAgents(agents: AgentStatus[], query: string | undefined): AgentStatus[] {
  if (!query?.trim()) return agents.toSorted((one, other) => urgency(one) - urgency(other));
  const matches = (keys: string[], threshold: number): AgentStatus[] =>
    fuzzysort.go(query, agents, { keys, threshold, limit: 0 }).map(({ obj }) => obj);
  // Almost any letters can be found scattered in a sentence, so only a name may match loosely.
  return [...new Set([...matches(['name'], 0), ...matches(['name', 'profile', 'branch', 'task'], 0.4)])];
}

export function overviewPage(state: UiState, dialog: Dialog & { type: 'overview' }, room: Room, now: number): Page {
  const { query, selected } = dialog;
  const all = state.status.agents;
  const agents = overviewAgents(all, query);
  const nameWidth = Math.min(MAX_NAME, Math.max(0, ...all.map(({ name }) => widthOf([{ text: name }]))));
  const rowsOf = (agent: AgentStatus, chosen: boolean): Row[] => {
    const { sign, word, tone } = badgeOf(agent);
    const { name, since, contextPercent, cost, needsPerson, markReason } = agent;
    const left: Span[] = [
      ...column(nameWidth, [{ text: name, bold: true, tone: chosen ? 'accent' : 'plain' }]),
      ...column(11, [{ text: `${sign} ${word}`, tone }]),
      ...column(6, [quiet(roughly(Math.max(0, now - since), 0))], 'right'),
    ];
    const right = [
      ...column(4, [{ text: contextPercent === null ? '' : `${contextPercent}%` }], 'right'),
      { text: (cost ? `$${cost.toFixed(2)}` : '').padStart(7) },
    ];
    return [{ left, right }, { left: [{ text: needsPerson ?? markReason ?? '', tone }] }];
  };
  const index = selectedIndex(
    agents.map(({ name }) => name),
    selected,
  );
  const waiting = all.filter(needsYou).length;
  return {
    title:
      query === undefined
        ? pageTitle(
            'Overview',
            waiting > 0 && { text: `${waiting} need${waiting > 1 ? '' : 's'} you`, tone: 'warning' },
          )
        : pageTitle('Find', { text: tail(query, 30) + CARET }),
    ...(agents.length > 0
      ? listRows(agents, { index, size: 2, height: room.height }, rowsOf)
      : emptyRows(query ? 'No agent matches.' : 'There is no agent yet.')),
    hints: hintSpans(
      query === undefined
        ? [
            ['Enter', 'go to it'],
            ['/', 'find'],
            ['q', 'close'],
          ]
        : [
            ['Enter', 'go to it'],
            ['↑ ↓', 'choose'],
            ['Esc', 'close'],
          ],
    ),
  };
}
