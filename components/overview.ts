import fuzzysort from 'fuzzysort';
import { firstLine } from '../src/common/text.ts';
import type { Diffstat } from '../src/protocol/inspection.ts';
import type { AgentStatus } from '../src/protocol/status.ts';
import type { Dialog, UiState } from '../src/tui/store.ts';
import { badgeOf, needsYou } from './badge.ts';
import type { Row } from './box.tsx';
import { hintSpans } from './footer.tsx';
import { CARET, quiet, type Span, tail, widthOf } from './line.tsx';
import { column, emptyRows, listRows, type Page, pageTitle, type Room, selectedIndex } from './page.ts';
import { roughly } from './panels.ts';

const MAX_NAME = 20;
const STATE_WIDTH = 14;
/** From this width, a long list gives each agent one line. */
const ONE_LINE_FROM = 170;

function urgency(agent: AgentStatus): number {
  return [needsYou(agent), agent.state === 'error', agent.unseen, agent.state === 'working', true].findIndex(Boolean);
}

function changeSpans({ added, removed }: Diffstat): Span[] {
  const short = (count: number): string => (count < 10_000 ? String(count) : `${Math.round(count / 1000)}k`);
  return [
    { text: `+${short(added)}`, tone: 'good' },
    { text: ` −${short(removed)}`, tone: 'bad' },
  ];
}

/** Why the agent has stopped, or else the last thing that it said. */
function latestWords(agent: AgentStatus, width: number): Span {
  const troubled = ['blocked', 'limited', 'error', 'exited'].includes(agent.state);
  const reason = agent.needsPerson ?? agent.markReason ?? (troubled && agent.reason);
  if (reason) return { text: firstLine(reason, width), tone: badgeOf(agent).tone };
  return quiet(agent.lastWords ? `“${firstLine(agent.lastWords.replace(/\s+/g, ' '), width)}”` : '');
}

/** The best matches of the query, or with none the agents that need the person first. */
export function overviewAgents(agents: AgentStatus[], query: string | undefined): AgentStatus[] {
  if (!query?.trim()) return agents.toSorted((one, other) => urgency(one) - urgency(other));
  const matches = (keys: string[], threshold: number): AgentStatus[] =>
    fuzzysort.go(query, agents, { keys, threshold, limit: 0 }).map(({ obj }) => obj);
  // Almost any letters can be found scattered in a sentence, so only a name may match loosely.
  return [...new Set([...matches(['name'], 0), ...matches(['name', 'profile', 'worktree.branch', 'task'], 0.4)])];
}

export function overviewPage(state: UiState, dialog: Dialog & { type: 'overview' }, room: Room, now: number): Page {
  const { query, selected } = dialog;
  const all = state.status.agents;
  const agents = overviewAgents(all, query);
  const nameWidth = Math.min(MAX_NAME, Math.max(0, ...all.map(({ name }) => widthOf([{ text: name }]))));
  const size = all.length * 3 <= room.height ? 3 : room.width >= ONE_LINE_FROM ? 1 : 2;
  const rowsOf = (agent: AgentStatus, chosen: boolean): Row[] => {
    const { sign, word, tone } = badgeOf(agent);
    const { name, since, contextPercent, cost } = agent;
    const diffstat = state.diffstats.get(name);
    const branch = quiet(agent.worktree?.branch ?? diffstat?.branch ?? '');
    const head: Span[] = [
      ...column(nameWidth, [{ text: name, bold: true, tone: chosen ? 'accent' : 'plain' }]),
      ...column(STATE_WIDTH, [{ text: `${sign} ${word}`, tone }]),
      ...column(6, [quiet(roughly(Math.max(0, now - since), 0))], 'right'),
    ];
    const right = [
      ...column(11, diffstat?.files ? changeSpans(diffstat) : [], 'right'),
      ...column(4, [{ text: contextPercent === null ? '' : `${contextPercent}%` }], 'right'),
      { text: (cost ? `$${cost.toFixed(2)}` : '').padStart(7) },
    ];
    const task = { text: firstLine(agent.task ?? '', room.width) };
    const words = latestWords(agent, room.width);
    if (size === 3)
      return [{ left: [...head, branch], right }, { left: [task.text ? task : quiet('no task')] }, { left: [words] }];
    if (size === 2) {
      const taskWidth = words.text ? Math.min(widthOf([task]), room.width >> 1) : room.width;
      return [{ left: [...head, branch], right }, { left: [...column(taskWidth, [task]), words] }];
    }
    return [{ left: [...head, ...column(20, [branch]), ...column(room.width >> 2, [task]), words], right }];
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
      ? listRows(agents, { index, size, height: room.height }, rowsOf)
      : emptyRows(query ? 'No agent matches.' : 'There is no agent yet.')),
    hints: hintSpans(
      query === undefined
        ? [
            ['Enter', 'go to it'],
            ['v', 'view its changes'],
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
