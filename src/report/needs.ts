import { shellWord } from '../common/text.ts';
import type { InboxItem } from '../protocol/inbox.ts';
import type { AgentReport, Need, Report } from './report.ts';

/** What waits for the person, oldest first, each with the commands that deal with it. `inbox` is a running server's. */
export function needsOf({ agents, tasks, backlog }: Omit<Report, 'needs'>, inbox: InboxItem[] | undefined): Need[] {
  const needs: Need[] = (inbox ?? []).map((item) => ({
    who: item.agent ?? item.kind,
    at: item.since,
    reason: item.title,
    commands: commandsOf(item),
  }));
  for (const agent of agents) {
    const isListed = !agent.run && inbox?.some((item) => item.agent === agent.name);
    const isWorker = tasks.some((task) => task.agent === agent.name && task.state !== 'running');
    if (!agent.needsPerson || isListed || isWorker) continue;
    const who = agent.run ? `${agent.name}@${agent.run}` : agent.name;
    needs.push({ who, ...agent.needsPerson, commands: commandsFor(agent, inbox !== undefined) });
  }
  if (!inbox?.some(({ kind }) => kind === 'task')) {
    for (const { id, at, reason } of tasks.filter(({ state }) => state === 'parked')) {
      const commands = ['retry', 'skip'].map((verb) => `kickmux task ${verb} ${shellWord(id)}`);
      needs.push({ who: `task ${id}`, at, reason: `parked: ${reason}`, commands });
    }
  }
  if (backlog?.take) needs.push({ who: 'backlog', at: backlog.at, reason: backlog.reason, commands: [backlog.take] });
  return needs.sort((a, b) => a.at - b.at);
}

/** A report binds no answer, so each names its request. Its one line is too little to allow anything on. */
function commandsOf({ id, title, text, answers, commands }: InboxItem): string[] {
  if (answers.length === 0) return commands;
  if (answers.includes('allow') || text.trim() !== title) return ['kickmux inbox'];
  return commands.map((command) => command.replace(/^kickmux answer /, () => `kickmux answer --id ${shellWord(id)} `));
}

function commandsFor({ name, run, outcome }: AgentReport, serverRuns: boolean): string[] {
  const agent = shellWord(name);
  if (run) return [`kickmux log ${agent} --run ${shellWord(run)}`];
  const start = serverRuns ? [] : ['kickmux up'];
  if (outcome.word === 'stalled') return [...start, `kickmux send ${agent} "what to try next"`];
  if (serverRuns) return [`kickmux capture ${agent}`, `kickmux restart ${agent}`];
  return outcome.word === 'lost' ? start : [...start, 'kickmux inbox'];
}
