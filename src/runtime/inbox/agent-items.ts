import { lastLines, shellWord } from '../../common/text.ts';
import { type Agent, exitOf } from '../../core/agent/state.ts';
import type { InboxItem } from '../../protocol/inbox.ts';
import type { AgentState } from '../../protocol/status.ts';
import type { AgentRunner } from '../agent/runner.ts';
import type { Services } from '../services.ts';

/** In these states kickmux cannot say what is asked, so it shows the end of the screen. */
const UNREAD: readonly AgentState[] = ['blocked', 'starting', 'unknown'];
const SCREEN_ROWS = 20;

export function agentItems({ agents }: Services): InboxItem[] {
  return [...agents.values()].flatMap(itemsOf);
}

function itemsOf({ state, launch, services }: AgentRunner): InboxItem[] {
  const { name, mark, live, rules } = state;
  const { offset } = services.clock;
  const items: InboxItem[] = [];
  const add = (id: string, kind: InboxItem['kind'], text: string, since: number, commands: string[]): void => {
    const answers: InboxItem['answers'] = kind === 'blocked' ? ['reply'] : [];
    items.push({ id: `${name}-${id}`, kind, agent: name, since: since + offset, title: text, text, answers, commands });
  };

  const dialog = launch?.dialogs.item(name);
  const decline = live.outlook.upcoming.find(({ what }) => what === 'decline');
  if (dialog) items.push({ ...dialog, declinesAt: decline && decline.at + offset });

  const cause = rules.attention?.told;
  const { needsPerson } = live.outlook;
  if (mark?.kind === 'blocked')
    add(mark.at.toString(36), 'blocked', mark.reason, mark.at, [`kickmux answer ${shellWord(name)} "YOUR ANSWER"`]);
  else if (mark?.kind === 'stalled') add('stalled', 'stalled', mark.reason, live.stateSince, remedies(state));
  const listed = cause === 'stalled' || cause === 'question' || (cause === 'blocked' && launch?.dialogs.inHand);
  if (cause && needsPerson && !listed) {
    const screen =
      UNREAD.includes(live.observation.state) && lastLines(launch?.session.terminal.text() ?? '', SCREEN_ROWS);
    const text = screen ? `${needsPerson}\n\nOn its screen:\n${screen}` : needsPerson;
    add(cause, 'attention', text, live.stateSince, remedies(state));
  }
  return items;
}

function remedies(agent: Agent): string[] {
  const name = shellWord(agent.name);
  if (exitOf(agent)) return [`kickmux capture ${name}`, `kickmux restart ${name}`];
  const needsKeys = agent.live.observation.composer !== 'empty' || agent.live.observation.state === 'blocked';
  return [`kickmux capture ${name}`, needsKeys ? 'kickmux  # and go to its pane' : `kickmux send ${name} "WHAT TO DO"`];
}
