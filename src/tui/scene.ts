import { AgentBar } from '../../components/agent-bar.tsx';
import { boxLine, Edge, type EdgeProps, edgeLine, type Row, Side } from '../../components/box.tsx';
import { conversationPage } from '../../components/conversation.ts';
import { ConfirmDialog, HelpDialog, LaunchDialog } from '../../components/dialogs.tsx';
import { Footer } from '../../components/footer.tsx';
import { inboxItemPage, inboxPage } from '../../components/inbox.ts';
import { CARET } from '../../components/line.tsx';
import { logPage } from '../../components/log-view.ts';
import { overviewPage } from '../../components/overview.ts';
import { type Page, pageRoom } from '../../components/page.ts';
import { paneNote, paneRemark, paneTitle } from '../../components/pane-edges.ts';
import { logRows, nextRows, nudgeRows, tabRows } from '../../components/panels.ts';
import { Placeholder, type PlaceholderProps } from '../../components/placeholder.tsx';
import { projectsPage } from '../../components/projects.ts';
import { taskBoardPage } from '../../components/task-board.ts';
import { DARK, LIGHT, NO_COLOUR, type Tone } from '../../components/theme.ts';
import textWidth from '../common/text-width.ts';
import type { KeyAction } from '../protocol/keys.ts';
import type { AgentStatus } from '../protocol/status.ts';
import type { Layer, Scene } from './compositor.ts';
import { type Layout, layOut, type Rect } from './layout.ts';
import { Pictures } from './pictures.tsx';
import { barProps } from './props.ts';
import { focusedAgent, isPage, type PageDialog, type UiState } from './store.ts';

const DIALOG_COLS = { help: 76, launch: 68, confirm: 56 };
const EMOJI = /\p{Extended_Pictographic}(?:[\ufe0f\p{Emoji_Modifier}]|\u200d\p{Extended_Pictographic})*|\p{RI}{1,2}/gu;

/** Turns the store's state into layers. Each line of the frame is its own picture, so a tick redraws one line. */
export class SceneBuilder {
  private readonly pictures = new Pictures();

  build(state: UiState, now: number): Scene {
    this.pictures.nextScene(process.env.NO_COLOR ? NO_COLOUR : state.light ? LIGHT : DARK);
    const layout = layOut(state);
    const { bindings, prefixed, scrolling, notice, offline, focused } = state;
    const scene: Scene = { frame: [], panes: [], dialog: this.dialog(state, now), cursor: undefined };
    const add = (rect: Rect, lines: string[]): number => scene.frame.push(layer(rect, lines));

    const shared = layout.footer === layout.bar;
    const footerSpeaks = Boolean(prefixed || scrolling || notice || offline);
    if (!shared || !footerSpeaks) add(layout.bar, this.pictures.draw(AgentBar, barProps(state)));
    const footerProps = { width: layout.footer.cols, bindings, prefixed, scrolling, notice, offline };
    const footer = layer(layout.footer, this.pictures.draw(Footer, footerProps));
    if (!shared || footerSpeaks) scene.frame.push(footer);

    if (!focused) {
      const detail = 'Agents in kickmux.yaml start with kickmux; `kickmux init` writes one.';
      const { backlog } = state.status;
      const [action, texts] = backlog
        ? ([
            'tasks',
            { headline: 'No task is under way', detail: backlog.hold ?? backlog.take ?? '', does: 'shows the tasks' },
          ] as const)
        : (['new', { headline: 'No agents yet', detail, does: 'starts one' }] as const);
      add(layout.main, this.placeholder(state, layout.main, action, texts));
    }
    for (const { agent: name, box, rect } of layout.tiles) {
      const agent = state.status.agents.find((known) => known.name === name);
      if (!agent) continue;
      if (box) scene.frame.push(...this.border(state, layout, agent, box));
      if (agent.pid !== null || agent.state === 'starting' || state.paneStates.has(name) || offline)
        scene.panes.push({ agent: name, rect });
      else {
        const texts = { headline: `${name} is not running`, detail: agent.reason, does: 'starts it again' };
        add(rect, this.placeholder(state, rect, 'restartNow', texts));
      }
    }
    if (layout.panels) add(layout.panels, this.panels(state, layout.panels, now));
    if (scene.dialog) scene.cursor = takeCaret(scene.dialog);
    else scene.cursor = (scrolling?.typing && takeCaret(footer)) || focused;
    return scene;
  }

  private placeholder(
    { bindings }: UiState,
    { cols, rows }: Rect,
    action: KeyAction,
    texts: Pick<PlaceholderProps, 'headline' | 'detail' | 'does'>,
  ): string[] {
    const keys = `${bindings.prefix} ${bindings.keys[action] ?? '?'}`;
    return this.pictures.draw(Placeholder, { width: cols, height: rows, keys, ...texts });
  }

  private border(state: UiState, layout: Layout, agent: AgentStatus, box: Rect): Layer[] {
    const focused = agent.name === state.focused;
    const tone: Tone = agent.needsPerson ? 'warning' : focused ? 'accent' : 'quiet';
    const edge = (top: number, props: Omit<EdgeProps, 'width' | 'tone'>): Layer =>
      layer({ ...box, top, rows: 1 }, this.pictures.draw(Edge, { width: box.cols, tone, ...props }));
    const side = (left: number): Layer => ({
      rect: { left, top: box.top + 1, cols: 1, rows: box.rows - 2 },
      lines: new Array(box.rows - 2).fill(this.pictures.draw(Side, { width: 1, tone })[0]),
    });
    const note = paneNote(agent, state.paneStates.get(agent.name)?.scroll, layout.tiles.length > 1);
    return [
      edge(box.top, { edge: 'top', label: paneTitle(agent, focused), note }),
      edge(box.top + box.rows - 1, { edge: 'bottom', label: paneRemark(agent, !layout.panels || !focused) }),
      side(box.left),
      side(box.left + box.cols - 1),
    ];
  }

  /** `rows`, with empty ones after them up to `height`. */
  private boxRows(width: number, tone: Tone, rows: Row[], height: number): string[] {
    return Array.from({ length: height }, (_, index) => this.pictures.line(boxLine({ width, tone, ...rows[index] })));
  }

  private panels(state: UiState, { cols: width, rows: height }: Rect, now: number): string[] {
    const agent = focusedAgent(state);
    const limit = Math.min(6, Math.floor((height - 5) / 4));
    const lines: string[] = [];
    const add = (title: string, rows: Row[], size: number = rows.length): void => {
      const edge = lines.length > 0 ? 'middle' : 'top';
      lines.push(...this.pictures.draw(Edge, { width, edge, tone: 'quiet', label: [{ text: title, bold: true }] }));
      lines.push(...this.boxRows(width, 'quiet', rows, size));
    };
    add('Tabs', tabRows(state.status.tabs, now, limit));
    add('Nudges', nudgeRows(agent, state.events, Math.min(limit, 4)), Math.min(limit, 4));
    const next = nextRows(agent, now, limit);
    // A kick's countdown comes and goes with every turn, and should not move the log each time.
    add('Next', next, Math.max(next.length, Math.min(limit, 4)));
    const logHeight = height - lines.length - 2;
    add('Log', logRows(agent, state.events, logHeight), logHeight);
    return [...lines, ...this.pictures.draw(Edge, { width, edge: 'bottom', tone: 'quiet' })];
  }

  private dialog(state: UiState, now: number): Layer | undefined {
    const { dialog, size, bindings } = state;
    if (!dialog) return undefined;
    const { pictures } = this;
    const width = isPage(dialog) ? size.cols : Math.min(DIALOG_COLS[dialog.type], size.cols);
    let lines: string[];
    if (dialog.type === 'help') lines = pictures.draw(HelpDialog, { width, bindings });
    else if (dialog.type === 'launch') lines = pictures.draw(LaunchDialog, { width, form: dialog });
    else if (dialog.type === 'confirm') lines = pictures.draw(ConfirmDialog, { width, ...dialog });
    else {
      const { title, position, rows, hints } = pageOf(state, dialog, now);
      lines = [
        pictures.line(edgeLine({ width, edge: 'top', tone: 'accent', label: title, note: position })),
        ...this.boxRows(width, 'accent', rows, pageRoom(size).height),
        pictures.line(edgeLine({ width, edge: 'bottom', tone: 'accent', label: hints })),
      ];
    }
    const rows = Math.min(lines.length, size.rows);
    return layer({ left: (size.cols - width) >> 1, top: (size.rows - rows) >> 1, cols: width, rows }, lines);
  }
}

function pageOf(state: UiState, dialog: PageDialog, now: number): Page {
  const room = pageRoom(state.size);
  switch (dialog.type) {
    case 'log':
      return logPage(state.events, dialog, room.height);
    case 'overview':
      return overviewPage(state, dialog, room, now);
    case 'inbox':
      return inboxPage(state.status.inbox, dialog.selected, room, now);
    case 'inboxItem':
      return inboxItemPage(dialog, state.status.inbox, room, now);
    case 'conversation':
      return conversationPage(dialog, room);
    case 'tasks':
      return taskBoardPage(state.status.backlog, dialog, room, now);
    case 'projects':
      return projectsPage(dialog, state.status.server.root, room);
  }
}

/** Sets the column again after each emoji, as terminals disagree about their widths. */
function layer(rect: Rect, lines: string[]): Layer {
  const anchor = (emoji: string, at: number, line: string): string =>
    `\x1b[${textWidth(emoji)}X${emoji}\x1b[${rect.left + textWidth(line.slice(0, at) + emoji) + 1}G`;
  return { rect, lines: lines.slice(0, rect.rows).map((line) => line.replace(EMOJI, anchor)) };
}

/** Finds the caret's place, and leaves it blank for the terminal's cursor. */
function takeCaret({ rect, lines }: Layer): { x: number; y: number } | undefined {
  const row = lines.findIndex((line) => line?.includes(CARET));
  const line = lines[row];
  if (!line) return undefined;
  const at = line.lastIndexOf(CARET);
  lines[row] = `${line.slice(0, at)} ${line.slice(at + 1)}`;
  return { x: rect.left + textWidth(line.slice(0, at)), y: rect.top + row };
}
