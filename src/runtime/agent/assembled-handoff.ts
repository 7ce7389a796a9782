import { readTextFile } from '../../common/text-file.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import { gitNow } from '../../workspace/git.ts';
import type { Agent } from './agent.ts';

/** Assembled handoffs quote each other, so the quote is cut to keep a chain of them from growing. */
const MAX_QUOTED_CHARACTERS = 24_000;
const LAST_STEPS = 12;
const STEP_CHARACTERS = 600;
const MAX_STATUS_LINES = 60;

/** The handoff that this context began with, if it can still be read. */
export function readInherited({ saved }: Agent): string | undefined {
  try {
    return (
      saved.context.inherited &&
      readTextFile(saved.context.inherited, { maxBytes: MAX_MESSAGE_BYTES, refuseLinks: true })
    );
  } catch {
    return undefined;
  }
}

/** From the hooks, or else from the screen. */
export function lastSteps({ recollection, launch }: Agent): string {
  return recollection.lastSteps(LAST_STEPS, STEP_CHARACTERS).join('\n') || (launch?.session.terminal.text(false) ?? '');
}

/** The changed files and the last commits, in a few lines. Empty outside a repository. */
function gitSummary(cwd: string): string {
  const status = gitNow(cwd, 'status', '--short', '--branch').split('\n').slice(0, MAX_STATUS_LINES);
  return [...status, gitNow(cwd, 'log', '--oneline', '--no-show-signature', '-8')].join('\n');
}

/** A handoff for an agent that wrote none in time. */
export function assembleHandoff(agent: Agent, reason: string): string {
  const { saved } = agent;
  const parts: [string, string | undefined][] = [
    ['The task', saved.task?.slice(0, MAX_QUOTED_CHARACTERS)],
    ['The previous handoff', readInherited(agent)?.slice(0, MAX_QUOTED_CHARACTERS)],
    ['The last messages', lastSteps(agent)],
    ['git status', gitSummary(saved.cwd)],
  ];
  return [
    '# Handoff assembled by kickmux',
    `automode: ${agent.automode ? 'yes' : 'no'}`,
    `The context ended without a handoff of its own (${reason}). Check the work tree before you trust any of this.`,
    ...parts.flatMap(([heading, text]) => (text?.trim() ? `## ${heading}\n\n${text.trim().replace(/^/gm, '> ')}` : [])),
    '',
  ].join('\n\n');
}
