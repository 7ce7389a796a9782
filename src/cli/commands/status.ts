import type { Command } from 'commander';
import { formatDuration } from '../../common/duration.ts';
import { paint } from '../../common/paint.ts';
import { firstLine } from '../../common/text.ts';
import type { AgentStatus, TabStatus } from '../../protocol/status.ts';
import type { BacklogStatus } from '../../protocol/tasks.ts';
import { callServer } from '../connect.ts';
import { example, printJson, projectOf } from '../helpers.ts';

export function define(command: Command): void {
  command.option('--json', 'print JSON').action(async ({ json }: { json?: boolean }) => {
    const status = await callServer(projectOf(command), 'status', null);
    if (json) return printJson(status);
    const now = Date.now();
    const lines = [
      ...status.agents.flatMap((agent) => agentLines(agent, now)),
      ...(status.backlog ? backlogLines(status.backlog) : []),
      ...status.tabs.map((tab) => tabLine(tab, now)),
    ];
    process.stdout.write(`${lines.join('\n') || 'no agents'}\n`);
  });
  example(command, 'kickmux status', "kickmux status --json | jq '.agents[].state'");
}

function agentLines(agent: AgentStatus, now: number): string[] {
  const summary = [
    `${agent.state} ${formatDuration(now - agent.since)}`,
    agent.mark,
    agent.automode && 'automode',
    agent.contextPercent !== null && `context ${agent.contextPercent}%`,
    agent.cost !== null && `$${agent.cost.toFixed(2)}`,
    `${agent.profile}${agent.pid ? `, pid ${agent.pid}` : ''}`,
  ];
  const detail = (label: string, text: string | null | false): string[] =>
    text ? [`  ${paint('dim', label.padEnd(9))} ${firstLine(text, 300)}`] : [];
  return [
    `${paint('bold', agent.name)}  ${summary.filter(Boolean).join(' · ')}`,
    ...detail('needs you', agent.needsPerson),
    ...detail(agent.mark ?? '', agent.markReason !== agent.needsPerson && agent.markReason),
    ...detail('signal', `${agent.signal}: ${agent.reason}`),
    ...detail('next', agent.next.map(({ what, at }) => `${what} in ${formatDuration(at - now)}`).join(', ')),
    ...agent.messages
      .slice(0, 10)
      .flatMap(({ kind, id, held }) => detail('waiting', `${kind} ${id}${held ? `: ${held}` : ''}`)),
    ...detail('waiting', agent.messages.length > 10 && `${agent.messages.length - 10} more`),
  ];
}

function backlogLines({ file, counts, hold, take }: BacklogStatus): string[] {
  const summary = Object.entries(counts).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  const details = [hold && `held: ${firstLine(hold, 300)}`, take && `take the landed work with: ${take}`];
  return [
    `${paint('bold', firstLine(file))}  ${summary.join(' · ')}`,
    ...details.flatMap((line) => (line ? `  ${line}` : [])),
  ];
}

function tabLine({ name, kind, state, since, question, queued }: TabStatus, now: number): string {
  const parts = [
    `${state} ${formatDuration(now - since)}`,
    `${kind} tab`,
    queued > 0 && `${queued} queued`,
    question && firstLine(question),
  ];
  return `${paint('bold', name)}  ${parts.filter(Boolean).join(' · ')}`;
}
