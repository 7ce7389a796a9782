import { errorMessage } from '../../common/errors.ts';
import { exitOf } from '../../core/agent/state.ts';
import { detachedProcesses } from '../../platform/process-tree.ts';
import type { HeldTerminal } from '../../protocol/link.ts';
import { discardTerminal, Launch, openTerminal } from './launch.ts';
import type { AgentRunner } from './runner.ts';
import { openWorktree } from './worktree.ts';

/** Starts and ends an agent's process, one change after another. */
export class Launcher {
  /** Its process came from an earlier supervisor. */
  wasAdopted = false;
  #current: Launch | undefined;
  #settled: Promise<unknown> = Promise.resolve();
  #countingJobs = false;
  #opening = new AbortController();
  readonly #runner: AgentRunner;

  constructor(runner: AgentRunner) {
    this.#runner = runner;
  }

  /** The latest launch. One that has ended still shows its last screen. */
  get current(): Launch | undefined {
    return this.#current;
  }

  /** Resolves once every start and end that has been asked for is over. */
  get settled(): Promise<unknown> {
    return this.#settled;
  }

  /** Ends the present process, and starts the one that the state names, unless a later step overtakes it. */
  start(prepare: () => Promise<void>): void {
    const runner = this.#runner;
    const { launchId } = runner.state;
    const isWanted = (): boolean => runner.state.lifecycle.phase === 'starting' && runner.state.launchId === launchId;
    const previous = this.#current;
    this.end();
    this.#current = undefined;
    this.#opening = new AbortController();
    const { signal } = this.#opening;
    this.#settled = this.#settled
      .then(async () => {
        if (isWanted()) await openWorktree(runner, signal);
        if (isWanted()) await prepare();
        if (!isWanted()) return;
        const held = await openTerminal(runner);
        if (!isWanted()) return discardTerminal(runner.services.host, held);
        this.#current = new Launch(runner, held);
        this.#current.begin();
      })
      .catch((error) => {
        if (isWanted()) runner.dispatch({ type: 'launchFailed', reason: `cannot start: ${errorMessage(error)}` });
      })
      .finally(() => previous?.session.dispose());
  }

  /** Goes on with the process that an earlier supervisor started, or with the last screen of one that has ended. */
  adopt(held: HeldTerminal): void {
    const runner = this.#runner;
    if (runner.state.launchId !== held.id) {
      this.#settled = Promise.all([this.#settled, discardTerminal(runner.services.host, held)]);
      return;
    }
    this.wasAdopted = true;
    this.#current = new Launch(runner, held);
    if (exitOf(runner.state)) this.end();
    else this.#current.begin();
    runner.dispatch({ type: 'adopted' });
  }

  end(): void {
    this.#opening.abort();
    this.#settled = Promise.all([this.#settled, this.#current?.end()]);
  }

  async countJobs(): Promise<void> {
    if (this.#countingJobs) return;
    this.#countingJobs = true;
    const jobs = await (this.#current ? detachedProcesses(this.#current.tree).catch(() => []) : []);
    this.#countingJobs = false;
    this.#runner.dispatch({ type: 'jobsSampled', count: jobs.length });
  }
}
