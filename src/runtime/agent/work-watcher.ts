import { realpathSync } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { errorMessage } from '../../common/errors.ts';
import type { FileChange, WorkSample } from '../../core/work/attribution.ts';
import { platform } from '../../platform/current.ts';
import { runShellCommand } from '../../platform/shell-command.ts';
import { contentOf, nameWithout, readTree, type Tree, treeChanges } from '../../workspace/tree.ts';
import { agentEnvironment } from './launch.ts';
import type { AgentRunner } from './runner.ts';

/** Past this many changed files, their times are not asked for. */
const MAX_TIMED_CHANGES = 2000;

/** Reads an agent's work tree and runs its check. What either means is for the core to say. */
export class WorkWatcher {
  readonly #runner: AgentRunner;
  readonly #stopping = new AbortController();
  #last: { cwd: string; tree: Tree } | undefined;
  /** Readings take turns, so that each tells what has changed since the one before. */
  #reading: Promise<unknown> = Promise.resolve();
  #checking: Promise<unknown> = Promise.resolve();

  constructor(runner: AgentRunner) {
    this.#runner = runner;
  }

  /** Before a launch: the protected files must be known before the agent can touch them. */
  async prepare(): Promise<void> {
    if (this.#runner.state.config.done.protect.length > 0) await this.readProtected();
  }

  async readProtected(): Promise<void> {
    const { cwd, config, protectedFiles } = this.#runner.state;
    if (!protectedFiles)
      this.#runner.dispatch({ type: 'protectedRead', files: await contentOf(cwd, config.done.protect) });
  }

  sample(): Promise<unknown> {
    // A process that is being ended may still write.
    const ready = Promise.allSettled([this.#reading, this.#runner.launcher.settled]);
    this.#reading = ready.then(async () => this.#runner.dispatch({ type: 'workSampled', sample: await this.#read() }));
    return this.#reading;
  }

  async prepareCheck(id: string): Promise<void> {
    await this.sample();
    const { cwd, config } = this.#runner.state;
    const protectedNow = await contentOf(cwd, config.done.protect).catch(() => ({}));
    this.#runner.dispatch({ type: 'checkPrepared', id, protectedNow });
  }

  async runCheck(id: string, command: string): Promise<void> {
    const runner = this.#runner;
    const { cwd, config } = runner.state;
    const running = runShellCommand({
      command,
      cwd,
      env: agentEnvironment(runner),
      marker: id,
      timeout: config.done.timeout,
      signal: this.#stopping.signal,
      redact: (text) => runner.services.journal.redactor.redact(text),
    });
    this.#checking = running;
    const { failure, tail } = await running;
    if (this.#stopping.signal.aborted) return;
    await this.sample();
    runner.dispatch({ type: 'checkEnded', id, failure, tail });
  }

  /** Ends a check that is running. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#checking;
  }

  async #read(): Promise<WorkSample> {
    const { state, services, handoffFile, record } = this.#runner;
    const { cwd } = state;
    const at = services.clock.now();
    try {
      const handoff = realPathOf(handoffFile.path);
      const tree = await readTree(cwd, { skip: (path) => path === handoff });
      const changes = this.#last?.cwd === cwd ? await treeChanges(this.#last.tree, tree) : undefined;
      this.#last = { cwd, tree };
      const timed = changes && changes.length <= MAX_TIMED_CHANGES;
      return {
        at,
        protectedNow: state.mark?.kind === 'done' ? await contentOf(cwd, state.config.done.protect) : undefined,
        tree: nameWithout(tree, state.work.byproducts),
        changes: timed ? await withCircumstances(changes, services.clock.offset) : changes,
      };
    } catch (error) {
      record('server.error', { reason: `cannot read its work tree: ${errorMessage(error)}` });
      return { at, tree: undefined, changes: undefined };
    }
  }
}

async function withCircumstances(changes: FileChange[], clockOffset: number): Promise<FileChange[]> {
  const growing = changes.filter(({ appended, tracked }) => appended && !tracked).map(({ path }) => path);
  const [times, open] = await Promise.all([
    Promise.all(changes.map(({ path }) => lstat(path).catch(() => undefined))),
    growing.length > 0 ? platform.filesBeingWritten(growing) : ([] as string[]),
  ]);
  return changes.map((change, index) => ({
    ...change,
    at: times[index] && times[index].ctimeMs - clockOffset,
    heldOpen: open.includes(change.path),
  }));
}

function realPathOf(file: string): string {
  try {
    return join(realpathSync(dirname(file)), basename(file));
  } catch {
    return file;
  }
}
