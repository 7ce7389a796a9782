import type { Action } from '../protocol/keys.ts';
import type { Params } from '../protocol/peer.ts';
import { layOut } from './layout.ts';
import { openOverview } from './pages/overview.ts';
import { openProjects } from './pages/projects.ts';
import { openTaskBoard } from './pages/task-board.ts';
import { browse, confirm, failWith, focus, report, type Session, tell } from './session.ts';

function force(session: Session, agent: string, what: Params<'force'>['what']): void {
  report(
    session,
    session.peer.call('force', { agent, what }).then(({ text }) => text),
  );
}

/** The other agents in turn, starting after the focused one and ending with it. */
function agentsFromNext({ store }: Session): { name: string; needsPerson: string | null }[] {
  const { status, focused } = store.getState();
  const next = status.agents.findIndex(({ name }) => name === focused) + 1;
  return [...status.agents.slice(next), ...status.agents.slice(0, next)];
}

const onAgent =
  (act: (session: Session, agent: string) => void) =>
  (session: Session): void => {
    const { focused } = session.store.getState();
    if (focused) act(session, focused);
    else tell(session, 'There is no agent yet.', true);
  };

export const PERFORM: Record<Action, (session: Session) => void> = {
  kick: onAgent((session, agent) => force(session, agent, 'kick')),
  refresh: onAgent((session, agent) => force(session, agent, 'refresh')),
  improve: onAgent((session, agent) => force(session, agent, 'improve')),
  restart: onAgent((session, agent) =>
    confirm(session, `Restart ${agent}?`, 'It writes a handoff, then goes on from it with an empty context.', () =>
      force(session, agent, 'restart'),
    ),
  ),
  restartNow: onAgent((session, agent) =>
    confirm(session, `Restart ${agent} now?`, 'Its turn is cut short, and it gets no time to write a handoff.', () =>
      force(session, agent, 'restartNow'),
    ),
  ),
  close: onAgent((session, agent) =>
    confirm(session, `Close ${agent}?`, 'This ends the agent and every process that it started.', () =>
      report(
        session,
        session.peer.call('close', { agent }).then(() => `Closed ${agent}.`),
      ),
    ),
  ),
  quit: (session) =>
    confirm(session, 'Stop everything?', 'This ends every agent. To leave them running, detach instead.', () => {
      tell(session, 'Stopping…');
      session.peer.call('down', null).then(() => session.end('stopped'), failWith(session));
    }),
  automode: onAgent((session, agent) =>
    report(
      session,
      session.peer.call('automode', { agent }).then(({ on }) => `Automode is ${on ? 'on' : 'off'} for ${agent}.`),
    ),
  ),
  pause: (session) =>
    report(
      session,
      session.peer.call('pause', {}).then(({ on }) => (on ? 'Automation is paused.' : 'Automation goes on.')),
    ),
  new: ({ store }) => {
    const values = { command: '', prompt: '', name: '', cwd: '' };
    store.setState({
      dialog: { type: 'launch', field: 'command', values, automode: false, error: '', sending: false },
    });
  },
  next: (session) => focus(session, agentsFromNext(session)[0]?.name),
  previous: (session) => focus(session, agentsFromNext(session).at(-2)?.name),
  attention: (session) => {
    const agent = agentsFromNext(session).find(({ needsPerson }) => needsPerson);
    if (agent) focus(session, agent.name);
    else tell(session, 'No agent needs you.');
  },
  overview: (session) => openOverview(session),
  find: (session) => openOverview(session, ''),
  inbox: ({ store }) => store.setState({ dialog: { type: 'inbox', selected: undefined } }),
  tasks: openTaskBoard,
  projects: openProjects,
  grid: ({ store }) =>
    store.setState(({ arrangement }) => ({ arrangement: arrangement === 'grid' ? 'single' : 'grid', zoomed: false })),
  zoom: ({ store }) => store.setState(({ zoomed }) => ({ zoomed: !zoomed })),
  panels: ({ store }) => store.setState((state) => ({ panels: !layOut(state).panels, zoomed: false })),
  scroll: onAgent((session) => {
    session.store.setState({ scrolling: { search: '', backwards: true, typing: false } });
    browse(session, { type: 'enter' });
  }),
  log: ({ store }) => {
    const filter = { agent: undefined, topic: 'everything', text: '' } as const;
    store.setState({ dialog: { type: 'log', filter, offset: 0, typing: false } });
  },
  detach: (session) => session.end('detached'),
  help: ({ store }) => store.setState({ dialog: { type: 'help' } }),
};
