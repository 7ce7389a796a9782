import { randomId } from '../../common/ids.ts';
import { runShellCommand } from '../../platform/shell-command.ts';
import { recordOutcome } from '../../store/ledger.ts';
import { reopen, setMark } from './actions.ts';
import type { Agent } from './agent.ts';
import { agentEnvironment } from './launch.ts';
import { checkFailure } from './prompts.ts';

/** Marks the agent done if the user's check passes. Gives how the check failed, if it did. */
export async function claimDone(agent: Agent, claim: string): Promise<string | undefined> {
  const { saved, services } = agent;
  const { check, timeout } = saved.config.done;
  if (!check) {
    setMark(agent, { kind: 'done', reason: `claimed: ${claim}` }, 'claimed');
    return undefined;
  }
  const marker = randomId(16);
  saved.checkId = marker;
  agent.save();
  agent.record('check.started', { reason: claim });
  agent.wake();
  const { failure, tail } = await runShellCommand({
    command: check,
    cwd: saved.cwd,
    env: agentEnvironment(agent),
    marker,
    timeout,
  });
  if (agent.closed) return 'was stopped';

  agent.atomically(() => {
    saved.checkId = undefined;
    agent.record(failure ? 'check.failed' : 'check.passed', {
      reason: failure && `it ${failure}`,
      tail: failure && tail.slice(-500),
    });
    if (failure) sendBack(agent, checkFailure(check, failure, services.journal.redactor.redact(tail)));
    else if (saved.mark?.kind !== 'done') setMark(agent, { kind: 'done', reason: `checked: ${claim}` }, 'passed');
  });
  agent.wake();
  return failure;
}

/** In automode the news rides with a tool hook or a prompt kick, so the kick's breaker bounds a loop of false claims. */
function sendBack(agent: Agent, text: string): void {
  const { saved } = agent;
  if (saved.mark?.kind === 'done') reopen(agent, 'its check fails now');
  if (saved.exit) saved.exit.checkFailed = true;
  recordOutcome(agent.services.root, saved.context.id, 'check-failed');
  agent.live.hurry = 'check';
  agent.outbox.add({ kind: 'nudge', text, wakes: !agent.automode || saved.exit !== null });
}
