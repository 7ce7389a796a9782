import { existsSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { forAgents } from '../../common/environment.ts';
import { UsageError } from '../../common/errors.ts';
import { worktreeFolder } from '../../common/project-state.ts';
import { splitCommand } from '../../config/command-line.ts';
import type { TasksConfig } from '../../config/tasks.ts';
import { runShellCommand, type ShellResult } from '../../platform/shell-command.ts';
import { gitNow, tryGit } from '../../workspace/git.ts';
import type { Target } from '../../workspace/landing.ts';
import { openWorktree, type Worktree } from '../../workspace/worktree.ts';

export type LandingRules = Pick<TasksConfig<unknown>, 'check' | 'setup' | 'timeout' | 'protect' | 'branch'>;

export interface SiteOptions {
  root: string;
  configFile: string | undefined;
  rules: LandingRules;
  /** Marks the processes of checks and setups, and names the scratch worktree. */
  marker: string;
  signal: AbortSignal;
  redact(text: string): string;
}

/** Where a backlog's work is done: the repository, its worktrees, and the person's commands in them. */
export class Site {
  readonly options: SiteOptions;
  readonly target: Target;
  /** From the top of the repository to the project. */
  private readonly prefix: string;

  constructor(options: SiteOptions) {
    this.options = options;
    this.target = { origin: options.root, branch: options.rules.branch };
    this.prefix = gitNow(options.root, 'rev-parse', '--show-prefix').replace(/\n$/, '');
  }

  worktree<Branch extends string | undefined>(name: string, branch: Branch): Worktree & { branch: Branch } {
    return { origin: this.options.root, folder: worktreeFolder(this.options.root, name), branch };
  }

  /** The project's own folder in a worktree. */
  projectIn({ folder }: Worktree): string {
    return resolve(folder, this.prefix);
  }

  open(worktree: Worktree, start: string, setup: string | undefined = this.options.rules.setup): Promise<boolean> {
    return openWorktree(worktree, { start, setUp: setup === undefined ? undefined : () => this.run(setup, worktree) });
  }

  run(command: string, worktree: Worktree): Promise<ShellResult> {
    const { root, rules, signal, redact } = this.options;
    const env = { ...forAgents(process.env), KICKMUX_DIR: root };
    return runShellCommand({
      command,
      cwd: this.projectIn(worktree),
      env,
      marker: this.markerOf(worktree),
      timeout: rules.timeout,
      signal,
      redact,
    });
  }

  /** The same after a crash, so that what the last supervisor left running can be ended. */
  markerOf({ folder }: Worktree): string {
    return `${this.options.marker}-${posix.basename(folder)}`;
  }

  /** From the top of the repository. The config and the scripts that are the check need not be named. */
  protectedPaths(): string[] {
    const { root, configFile, rules } = this.options;
    return [...rules.protect, ...(configFile ? [relative(root, configFile)] : []), ...this.scripts()].map((path) =>
      posix.join(this.prefix, path).replace(/^\/|\/$/g, ''),
    );
  }

  /** No worktree would have such a script, and the first agent would write its own. */
  async requireCommittedCheck(): Promise<void> {
    for (const script of this.scripts()) {
      const status = await tryGit(this.options.root, 'status', '--porcelain', '-uall', '--', `:(literal)${script}`);
      if (/^(?:\?|.?A)/.test(status ?? ''))
        throw new UsageError(`the check cannot run: ${script} is not committed, and tasks start from your last commit`);
    }
  }

  private scripts(): string[] {
    const { root, rules } = this.options;
    return rules.check
      .split(/[;&|\n]/)
      .flatMap((command) => scriptOf(command) ?? [])
      .filter((script) => existsSync(join(root, script)));
  }
}

/** `./check.sh`, `sh check.sh` and `node check.js` name one. `node app.js` may run the very file that a task is about. */
function scriptOf(command: string): string | undefined {
  try {
    const [program = '', ...rest] = splitCommand(command.replace(/^\s*(?:\w+=\S*\s+)*|[<>].*/g, ''));
    const file = rest.find((word) => !word.startsWith('-'));
    if (/^(?:ba|da|z)?sh$/.test(program)) return file;
    if (/^(?:node|python[\d.]*|ruby|perl)$/.test(program))
      return /(?:^|\/)(?:check|verify)\.\w+$/.test(file ?? '') ? file : undefined;
    return program.includes('/') && !program.startsWith('/') ? program : undefined;
  } catch {
    return undefined;
  }
}
