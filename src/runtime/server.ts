import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import writeFileAtomic from 'write-file-atomic';
import { SECOND } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { exchangeFolder, placeFile } from '../common/exchange.ts';
import { randomId } from '../common/ids.ts';
import { type Installation, installation } from '../common/installation.ts';
import { type ServerPaths, serverPaths } from '../common/server-paths.ts';
import { shellWord } from '../common/text.ts';
import { isSupervised } from '../core/agent/state.ts';
import { packageFile, VERSION } from '../package.ts';
import { lastingNodePath } from '../platform/node-path.ts';
import { Peer } from '../protocol/peer.ts';
import { storedAgents } from '../store/agent-file.ts';
import { Journal } from '../store/journal.ts';
import { type SavedServer, SERVER_FORMAT } from '../store/server-file.ts';
import { readState, writeState } from '../store/state-file.ts';
import { TabPool } from '../tabs/pool.ts';
import { type AcceptedConfig, acceptConfig } from './accept-config.ts';
import { openLibraries } from './apply-config.ts';
import { closeBacklog, reviveBacklog } from './backlog/desk.ts';
import { Clock } from './clock.ts';
import { extendOwnEnvironment } from './environments.ts';
import { HostLink } from './host-link.ts';
import { Inbox } from './inbox/inbox.ts';
import { keepAwake } from './keep-awake.ts';
import { serveClient } from './methods.ts';
import { Notifier } from './notifier.ts';
import { guardProject, openProject } from './project-guard.ts';
import { type RequestWatch, requestFolderOf, watchRequests } from './request-folder.ts';
import {
  agentsLeftBehind,
  closeAgent,
  endSurvivors,
  problemTeller,
  restoreAgent,
  resume,
  suspendAgent,
} from './roster.ts';
import type { Services } from './services.ts';
import { serverStatus } from './status.ts';
import { Subscribers } from './subscribers.ts';

const UPKEEP_EVERY = 2 * SECOND;
/** The note by which a supervisor tells the next one that it left on purpose. */
const UPGRADED = 'upgraded';

export interface ServerOptions {
  root: string;
  run?: string;
  /** With none, the host runs inside this process. */
  host?: HostLink;
  /** The config to start with. With none, the server takes up where a crashed one left off. */
  fresh: (AcceptedConfig & { configFile: string | undefined }) | undefined;
}

/** One project's server, or one headless run: its parts, from start to stop. */
export class Server {
  readonly services: Services;
  readonly subscribers: Subscribers;
  readonly inbox: Inbox;
  readonly peers: Set<Peer> = new Set();
  stopping: Promise<void> | undefined;
  /** Called when the status may have changed, and once it has stopped. */
  onChange: () => void = () => {};
  onStopped: () => void = () => {};
  private readonly notifier: Notifier;
  private requests: RequestWatch | undefined;
  private readonly upkeep = setInterval(() => this.replaceWhatWasDeleted(), UPKEEP_EVERY).unref();
  private readonly installed = installation().stamp;

  static async start(options: ServerOptions): Promise<Server> {
    const paths = serverPaths(options.root, options.run);
    const host = options.host ?? (await HostLink.inProcess(options.root, options.run));
    try {
      openProject(options.root, options.run);
      const problems: string[] = [];
      await endSurvivors(host, storedAgents(paths, (problem) => problems.push(problem)).filter(isSupervised));
      const server = new Server(options, paths, host, problems);
      if (options.fresh) server.open();
      else await server.revive();
      host.takeClients((stream) => server.accept(stream));
      return server;
    } catch (error) {
      if (!options.host) host.stop();
      throw error;
    }
  }

  private constructor({ root, run, fresh }: ServerOptions, paths: ServerPaths, host: HostLink, problems: string[]) {
    const stateFile = join(paths.state, 'server.json');
    const earlier = readState(stateFile, SERVER_FORMAT, (problem) => problems.push(problem));
    const blank = { launched: false, paused: earlier?.paused ?? false, clockOffset: earlier?.clockOffset ?? 0 };
    const saved: SavedServer = fresh
      ? { ...fresh, ...blank }
      : (earlier ?? { ...acceptConfig(root, undefined), ...blank });
    const journal = new Journal(root, run);
    extendOwnEnvironment({ host, journal });
    this.subscribers = new Subscribers(() => serverStatus(this.services));
    this.services = {
      root,
      run,
      paths,
      saved,
      journal,
      unreadable: new Set(),
      host,
      agents: new Map(),
      clock: new Clock(saved.clockOffset, () => this.onClockJump()),
      tabs: new TabPool({
        root,
        stateDir: paths.state,
        record: journal.record,
        answer: (...answer) => this.deliverAnswer(...answer),
      }),
      binDir: installCommand(paths),
      requestFolder: requestFolderOf(root, run),
      ...openLibraries(root, saved.config, journal),
      save: () => {
        try {
          writeState(stateFile, SERVER_FORMAT, saved);
        } catch (error) {
          journal.record('server.error', { reason: `cannot save its state: ${errorMessage(error)}` });
        }
      },
      changed: () => {
        this.subscribers.statusChanged();
        this.inbox.phone.changed();
        this.services.backlog?.crewChanged();
        this.onChange();
      },
    };
    this.inbox = new Inbox(this.services);
    this.notifier = new Notifier(this.services);
    keepAwake(this.services);
    guardProject(root, journal, (reason) => void this.stop(reason, { resumable: true }));
    this.services.save();
    journal.record('server.started', {
      reason: fresh ? undefined : host.notes[UPGRADED] ? 'after an upgrade' : 'after a crash',
      pid: process.pid,
      version: VERSION,
    });
    host.note(UPGRADED, null);
    for (const problem of problems) problemTeller(this.services)(problem);
    journal.on('event', (event) => {
      this.subscribers.tell('event', event);
      if (event.type === 'skill.changed')
        for (const agent of this.services.agents.values()) agent.dispatch({ type: 'skillsChanged' });
    });
    // One agent's fault stays in its pane.
    process.on('uncaughtException', (error) => {
      console.error(error);
      journal.record('server.error', { reason: errorMessage(error) });
    });
    this.services.tabs.on('change', () => this.wakeAgents());
  }

  /** Takes up the agents that an earlier supervisor left. Their last requests are served first, as their old selves. */
  async revive(): Promise<void> {
    const { services } = this;
    const agents = agentsLeftBehind(services)
      .filter(isSupervised)
      .map((stored) => restoreAgent(services, stored));
    this.open();
    await Promise.all(agents.map((agent) => resume(agent, 'the kickmux server died')));
    await reviveBacklog(services);
  }

  /** Ends every agent and closes everything. The next `up` takes the agents up again. With `resumable`, nothing is tidied away. */
  stop(reason: string, { resumable = false }: { resumable?: boolean } = {}): Promise<void> {
    clearInterval(this.upkeep);
    this.stopping ??= this.shutDown(reason, resumable).finally(() => {
      this.services.host.stop();
      this.onStopped();
    });
    return this.stopping;
  }

  /** Leaves every agent running for a newly installed supervisor, which finds things as it would after a crash. */
  makeWayFor({ command, stamp }: Installation): boolean {
    const { host, run } = this.services;
    if (run || stamp === this.installed) return false;
    host.note(UPGRADED, true);
    host.handOverTo(command);
    for (const agent of this.services.agents.values()) agent.dispatch({ type: 'tick' }, 'now');
    this.onStopped();
    return true;
  }

  private open(): void {
    this.services.tabs.configure(this.services.saved.config.tabs);
    this.requests ??= watchRequests(this.services);
  }

  /** `git clean` deletes `.kickmux/`. What cannot be made now is tried again. */
  private replaceWhatWasDeleted(): void {
    try {
      this.requests?.takeAll();
      exchangeFolder(this.services.root, 'handoff');
    } catch {}
  }

  private accept(stream: Duplex): void {
    const peer = new Peer(stream);
    this.peers.add(peer);
    void peer.closed.then(() => {
      this.peers.delete(peer);
      this.onChange();
    });
    serveClient(this, peer);
  }

  private async shutDown(reason: string, resumable: boolean): Promise<void> {
    const { services } = this;
    const { run, paths } = services;
    await closeBacklog(services);
    for (const stored of agentsLeftBehind(services).filter(isSupervised)) restoreAgent(services, stored);
    await Promise.all([
      this.requests?.close(),
      this.inbox.phone.close(),
      services.tabs.close(),
      ...[...services.agents.values()].map((agent) =>
        run && !resumable
          ? closeAgent(agent, reason, { keepMessages: false })
          : suspendAgent(agent, reason, { tidy: !resumable }),
      ),
    ]);
    await Promise.all([services.skills.close(), services.lessons.close(), this.notifier.finish()]);
    services.journal.record('server.stopped', { reason });
    this.subscribers.tell('stopping', null);
    services.clock.stop();
    for (const leftover of [...(resumable ? [] : [services.requestFolder]), ...(run ? [paths.state] : [])])
      rmSync(leftover, { recursive: true, force: true });
  }

  private deliverAnswer(name: string, text: string, source: string): void {
    const agent = this.services.agents.get(name);
    agent?.outbox.add({ kind: 'nudge', text, wakes: true, source });
    if (!agent?.outbox.knows(source))
      placeFile(join(exchangeFolder(this.services.root, 'nudges', name), `answer-${randomId()}.txt`), text);
  }

  private onClockJump(): void {
    this.services.saved.clockOffset = this.services.clock.offset;
    this.services.save();
    this.wakeAgents();
  }

  private wakeAgents(): void {
    for (const agent of this.services.agents.values()) agent.wake();
    this.services.changed();
  }
}

/** Agents call `kickmux` by name, however it was installed. */
function installCommand(paths: ServerPaths): string {
  const folder = join(paths.state, 'bin');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const script = `#!/bin/sh\nexec ${shellWord(lastingNodePath())} ${shellWord(packageFile('dist/quick.cjs'))} "$@"\n`;
  writeFileAtomic.sync(join(folder, 'kickmux'), script, { mode: 0o700, fsync: false });
  return folder;
}
