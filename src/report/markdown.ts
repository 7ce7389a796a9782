import { appendFileSync } from 'node:fs';
import { basename } from 'node:path';
import { errorMessage, UserError } from '../common/errors.ts';
import { unpainted } from '../common/paint.ts';
import { buildReport } from './build.ts';
import { chart } from './chart.ts';
import { agentRows, type Rows, taskRows } from './details.ts';
import type { AgentReport, Moment, Report } from './report.ts';
import * as say from './wording.ts';

const CHART_WIDTH = 90;

/** Appends a headless run's report to a GitHub Actions job's summary, which `file` names. */
export async function appendStepSummary(file: string, root: string, run: string): Promise<void> {
  try {
    appendFileSync(file, `\n${reportMarkdown(await buildReport(root, { run }))}`);
  } catch (error) {
    throw new UserError(`cannot write the step summary: ${errorMessage(error)}`);
  }
}

export function reportMarkdown(report: Report): string {
  const { agents } = report;
  const needs = report.needs.map(
    (need) => `${code(need.who)} since ${moment(need)}${need.commands.map((line) => `\n  - ${code(line)}`).join('')}`,
  );
  const body =
    agents.length === 0
      ? [say.NOTHING_HAPPENED]
      : [
          say.period(report),
          ...(needs.length > 0 ? ['### Needs you', list(needs)] : ['Nothing needs you.']),
          ...(report.tasks.length > 0 ? ['### Tasks', list(labelled(taskRows(report, code))), '### Agents'] : []),
          table(agents),
          // Indented, because no text can close such a block as it could a fence.
          chart(report, CHART_WIDTH, unpainted)
            .join('\n')
            .replace(/^(?=.)/gm, '    '),
          ...agents.flatMap(agentSection),
        ];
  const problems = say.latest(report.problems, (problem) => moment(problem) + say.repeats(problem.times));
  if (problems.length > 0) body.push('### Problems', list(problems));
  return `${[`## kickmux report: ${code(basename(report.root))}`, ...body].join('\n\n')}\n`;
}

function table(agents: AgentReport[]): string {
  const rows = agents.map((agent) => [
    code(say.labelOf(agent)).replaceAll('|', '\\|'),
    agent.outcome.word,
    say.kickSummary(agent) || 0,
    agent.handoffs.length,
    agent.commits.length,
    say.dollars(agent.cost).replace('$', '\\$') || 'not reported',
  ]);
  const head = ['Agent', 'Outcome', 'Kicks', 'Handoffs', 'Commits', 'Cost'];
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function agentSection(agent: AgentReport): string[] {
  const { word, reason } = agent.outcome;
  const items = [`**${word}** ${code(reason)}`.trimEnd(), ...labelled(agentRows(agent, code))];
  return [`### ${code(say.labelOf(agent))}`, list(items)];
}

function labelled(rows: Rows): string[] {
  return Object.entries(rows).flatMap(([label, lines]) => {
    const title = label.charAt(0).toUpperCase() + label.slice(1);
    if (lines.length > 1) return `${title}\n${list(lines).replace(/^/gm, '  ')}`;
    return lines.map((line) => `${title}: ${line.replace(/^\$/, '\\$')}`);
  });
}

function moment({ at, reason }: Moment): string {
  return `${say.when(at)} ${code(reason)}`;
}

function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

/** Only in a code span does GitHub leave links, mentions, emoji and HTML alone; backslashes stop just some of them. */
function code(text: string): string {
  const line = say.oneLine(text);
  const longestRun = Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, pad] = ['`'.repeat(longestRun + 1), longestRun > 0 ? ' ' : ''];
  return line && `${fence}${pad}${line}${pad}${fence}`;
}
