import { errorMessage } from '../../common/errors.ts';
import { detachedProcesses } from '../../platform/process-tree.ts';
import { Launch } from './launch.ts';
import type { AgentRunner } from './runner.ts';
import { openWorktree } from './worktree.ts';

/** Starts and ends an agent's process, one change after another. */
export class Launcher {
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
    const { launchId, name } = runner.state;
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
        this.#current = new Launch(runner);
        this.#current.begin();
      })
      .catch((error) => {
        runner.services.panes.remove(name);
        if (isWanted()) runner.dispatch({ type: 'launchFailed', reason: `cannot start: ${errorMessage(error)}` });
      })
      .finally(() => previous?.session.dispose());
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
