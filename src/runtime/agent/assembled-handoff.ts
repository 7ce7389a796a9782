import { firstLine } from '../../common/text.ts';
import { readTextFile } from '../../common/text-file.ts';
import { isAutomode, type SavedAgent } from '../../core/agent/state.ts';
import { runningCommands } from '../../platform/process-tree.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import { tryGit } from '../../workspace/git.ts';
import type { AgentRunner } from './runner.ts';

/** Assembled handoffs quote each other, so the quote is cut to keep a chain of them from growing. */
const MAX_QUOTED_CHARACTERS = 24_000;
const LAST_STEPS = 12;
const STEP_CHARACTERS = 600;
const MAX_ENDED = 10;
const MAX_STATUS_LINES = 60;

/** The handoff that this context began with, if it can still be read. */
export function readInherited({ context }: SavedAgent): string | undefined {
  try {
    return context.inherited && readTextFile(context.inherited, { maxBytes: MAX_MESSAGE_BYTES, refuseLinks: true });
  } catch {
    return undefined;
  }
}

/** Ends the agent's processes, and gathers what its successor must know. An agent that wrote no handoff gets one made. */
export async function gatherHandoff(runner: AgentRunner, reason: string): Promise<void> {
  const { launch, services, handoffFile } = runner;
  launch?.session.feed?.catchUp();
  const { redactor } = services.journal;
  const steps = runner.recentSteps.lastSteps(LAST_STEPS, STEP_CHARACTERS, (text) => redactor.redact(text));
  // Quoted, a run of blank rows would fill a small composer with nothing by which to check the echo.
  const screen = launch?.session.terminal.text().replace(/\n\s*\n/g, '\n') ?? '';
  const lastSteps = steps.join('\n') || redactor.redact(screen);
  const { state } = runner.state.live.observation;
  const isBusy = state === 'waiting' || state === 'working' || Boolean(runner.state.live.jobs?.count);
  const running = launch && isBusy ? runningCommands(launch.tree) : [];
  const ended = running.slice(0, MAX_ENDED).map((command) => firstLine(redactor.redact(command), 200));
  runner.launcher.end();

  if (runner.state.context.handoff) runner.dispatch({ type: 'handoffFileSeen', ...handoffFile.archiveUnseen() });
  else {
    const text = await assembleHandoff(runner.state, reason, lastSteps);
    if (runner.state.lifecycle.phase !== 'handingOver') return;
    handoffFile.write(text, `assembled by kickmux: ${reason}`);
    return void runner.dispatch({ type: 'handoffGathered', lastSteps: '', ended });
  }
  runner.dispatch({ type: 'handoffGathered', lastSteps, ended });
}

/** The changed files and the last commits, in a few lines. Empty outside a repository. */
async function gitSummary(cwd: string): Promise<string> {
  const [status = '', log = ''] = await Promise.all([
    tryGit(cwd, 'status', '--short', '--branch', '--ignore-submodules=dirty'),
    tryGit(cwd, 'log', '--oneline', '-8'),
  ]);
  return [...status.split('\n').slice(0, MAX_STATUS_LINES), log].join('\n');
}

async function assembleHandoff(agent: SavedAgent, reason: string, lastSteps: string): Promise<string> {
  const parts: [string, string | undefined][] = [
    ['The task', agent.instructions.find(({ isTask }) => isTask)?.text.slice(0, MAX_QUOTED_CHARACTERS)],
    ['The previous handoff', readInherited(agent)?.slice(0, MAX_QUOTED_CHARACTERS)],
    ['The last messages', lastSteps],
    ['git status', await gitSummary(agent.cwd)],
  ];
  return [
    '# Handoff assembled by kickmux',
    `automode: ${isAutomode(agent) ? 'yes' : 'no'}`,
    `The context ended without a handoff of its own (${reason}). Check the work tree before you trust any of this.`,
    ...parts.flatMap(([heading, text]) => (text?.trim() ? `## ${heading}\n\n${text.trim().replace(/^/gm, '> ')}` : [])),
    '',
  ].join('\n\n');
}
