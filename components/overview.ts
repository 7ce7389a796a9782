import fuzzysort from 'fuzzysort';
import { firstLine } from '../src/common/text.ts';
import type { Diffstat } from '../src/protocol/inspection.ts';
import type { AgentStatus } from '../src/protocol/status.ts';
import type { Dialog, UiState } from '../src/tui/store.ts';
import { badgeOf, needsYou } from './badge.ts';
import type { Row } from './box.tsx';
import { hintSpans } from './footer.tsx';
import { CARET, fit, quiet, type Span, tail, widthOf } from './line.tsx';
import { column, emptyRows, listRows, type Page, pageTitle, type Room, selectedIndex } from './page.ts';
import { roughly } from './panels.ts';

/** `least` keeps the columns still while states and times change. */
const COLUMNS = [
  { title: 'agent', least: 0, align: 'left' },
  { title: 'state', least: 11, align: 'left' },
  { title: 'for', least: 3, align: 'right' },
  { title: 'branch', least: 0, align: 'left' },
  { title: 'changes', least: 0, align: 'right' },
  { title: 'context', least: 0, align: 'right' },
  { title: 'cost', least: 0, align: 'right' },
] as const;
const [NAME, BRANCH] = [0, 3];
const MAX_COLUMN = 32;
/** Columns by index, and how narrow each may become. */
const GIVE_WAY = [
  [BRANCH, 16],
  [NAME, 14],
  [BRANCH, 6],
] as const;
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

/** An agent's cell in each column. */
function cellsOf(agent: AgentStatus, { diffstats }: UiState, now: number): Span[][] {
  const { sign, word, tone } = badgeOf(agent);
  const { name, since, contextPercent, cost, worktree, ownShell } = agent;
  const diffstat = ownShell ? null : diffstats.get(name);
  return [
    [{ text: name, bold: true }],
    [{ text: `${sign} ${word}`, tone }],
    [quiet(roughly(Math.max(0, now - since), 0))],
    [quiet(worktree?.branch ?? diffstat?.branch ?? '')],
    diffstat?.files ? changeSpans(diffstat) : [],
    [{ text: contextPercent === null ? '' : `${contextPercent}%` }],
    [{ text: cost ? `$${cost.toFixed(2)}` : '' }],
  ];
}

/** Each column is as wide as its cells. The branch and then the name give way when room is short. */
function columnWidths(table: Span[][][], room: number): number[] {
  const widths = COLUMNS.map(({ title, least }, index) =>
    Math.min(MAX_COLUMN, Math.max(least, title.length, ...table.map((cells) => widthOf(cells[index] ?? [])))),
  );
  for (const [index, floor] of GIVE_WAY) {
    const excess = widths.reduce((total, width) => total + width + 2, 0) - room;
    const width = widths[index] ?? 0;
    widths[index] = Math.max(Math.min(floor, width), width - Math.max(0, excess));
  }
  return widths;
}

/** Branches tend to start alike, so their ends tell them apart. */
function withoutFolders(branch: Span[]): Span[] {
  return branch.map((span) => ({ ...span, text: span.text.replace(/^.*\//, '…/') }));
}

function taskOf({ name, task, ownShell }: AgentStatus, { status }: UiState): Span {
  const text = status.backlog?.tasks.find(({ agent }) => agent === name)?.title ?? task;
  return text ? { text } : quiet(ownShell ? 'your own shell' : 'no task');
}

export function overviewPage(state: UiState, dialog: Dialog & { type: 'overview' }, room: Room, now: number): Page {
  const { query, selected } = dialog;
  const all = state.status.agents;
  const agents = overviewAgents(all, query);
  const table = new Map(all.map((agent) => [agent, cellsOf(agent, state, now)]));
  const widths = columnWidths([...table.values()], room.width);
  const aligned = (cells: Span[][]): Span[] =>
    cells
      .map((cell, index) => (index === BRANCH && widthOf(cell) > (widths[index] ?? 0) ? withoutFolders(cell) : cell))
      .flatMap((cell, index) => column(widths[index] ?? 0, cell, COLUMNS[index]?.align))
      .slice(0, -1);
  const height = room.height - 1;
  const size = all.length * 3 <= height ? 3 : room.width >= ONE_LINE_FROM ? 1 : 2;
  const gap = { text: '  ' };
  const rowsOf = (agent: AgentStatus): Row[] => {
    const facts = aligned(table.get(agent) ?? []);
    const [task, words] = [taskOf(agent, state), latestWords(agent, room.width)];
    if (size === 3) return [{ left: facts }, { left: [gap, task] }, { left: [gap, words] }];
    if (size === 1) return [{ left: [...facts, gap, ...column(room.width >> 2, [task]), words] }];
    return [{ left: facts }, { left: [gap, ...(words.text ? [...fit([task], room.width >> 1), gap, words] : [task])] }];
  };
  const index = selectedIndex(
    agents.map(({ name }) => name),
    selected,
  );
  const { rows, position } = listRows(agents, { index, size, height }, rowsOf);
  const heading = { left: [gap, ...aligned(COLUMNS.map(({ title }) => [quiet(title)]))] };
  const waiting = all.filter(needsYou).length;
  const elsewhere = state.status.inbox.filter((item) => !all.some((one) => one.name === item.agent && needsYou(one)));
  return {
    title:
      query === undefined
        ? pageTitle(
            'Overview',
            waiting > 0 && { text: `${waiting} need${waiting > 1 ? '' : 's'} you`, tone: 'warning' },
            elsewhere.length > 0 && {
              text: `${elsewhere.length} ${waiting > 0 ? 'more ' : ''}in the inbox`,
              tone: 'warning',
            },
          )
        : pageTitle('Find', { text: tail(query, 30) + CARET }),
    ...(agents.length > 0
      ? { rows: [heading, ...rows], position }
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
