import { needsYou } from '../../components/badge.ts';
import { describeUnmerged } from '../protocol/inspection.ts';
import type { KeyAction } from '../protocol/keys.ts';
import type { Params } from '../protocol/peer.ts';
import type { AgentStatus } from '../protocol/status.ts';
import { launch, openLaunchForm } from './launch-form.ts';
import { layOut } from './layout.ts';
import { openOverview } from './pages/overview.ts';
import { openProjects } from './pages/projects.ts';
import { openTaskBoard } from './pages/task-board.ts';
import { browse, confirm, failWith, focus, report, type Session, tell } from './session.ts';
import { focusedAgent } from './store.ts';

function force(session: Session, agent: string, what: Params<'force'>['what']): void {
  report(
    session,
    session.peer.call('force', { agent, what }).then(({ text }) => text),
  );
}

/** The other agents in turn, starting after the focused one and ending with it. */
function agentsFromNext({ store }: Session): AgentStatus[] {
  const { status, focused } = store.getState();
  const next = status.agents.findIndex(({ name }) => name === focused) + 1;
  return [...status.agents.slice(next), ...status.agents.slice(0, next)];
}

function askToClose(session: Session, agent: string): void {
  const ask = (remark: string): void =>
    confirm(session, `Close ${agent}?`, `This ends the agent and every process that it started.\n\n${remark}`, () =>
      report(
        session,
        session.peer.call('close', { agent }).then(() => `Closed ${agent}. ${remark}`),
      ),
    );
  if (!focusedAgent(session.store.getState())?.worktree) {
    ask('');
    return;
  }
  // This box holds the keys while git is asked, so that a quick `y` does not reach the agent.
  confirm(session, `Close ${agent}?`, 'Looking at its worktree…', () => askToClose(session, agent));
  const { dialog } = session.store.getState();
  void session.peer
    .call('unmerged', { agent })
    .catch(() => null)
    .then((unmerged) => {
      if (session.store.getState().dialog === dialog) ask(unmerged ? describeUnmerged(unmerged) : '');
    });
}

const onAgent =
  (act: (session: Session, agent: string) => void) =>
  (session: Session): void => {
    const { focused } = session.store.getState();
    if (focused) act(session, focused);
    else tell(session, 'There is no agent yet.', true);
  };

export const PERFORM: Record<KeyAction, (session: Session) => void> = {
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
  close: onAgent(askToClose),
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
  new: openLaunchForm,
  shell: (session) => {
    // Another machine need not have this one's shell.
    const command = [(!session.host && process.env.SHELL) || 'bash'];
    launch(session, { command }, () => true).catch(failWith(session));
  },
  diff: onAgent((session, agent) => session.showDiff(agent)),
  next: (session) => focus(session, agentsFromNext(session)[0]?.name),
  previous: (session) => focus(session, agentsFromNext(session).at(-2)?.name),
  attention: (session) => {
    const agent = agentsFromNext(session).find(needsYou) ?? agentsFromNext(session).find(({ unseen }) => unseen);
    if (agent) focus(session, agent.name);
    else if (session.store.getState().status.inbox.length > 0) PERFORM.inbox(session);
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
