import { basename } from 'node:path';
import type { Paint, Style } from '../common/paint.ts';
import { chart, PHASE_LOOKS } from './chart.ts';
import { agentRows, type Rows, taskRows } from './details.ts';
import type { AgentReport, Report } from './report.ts';
import * as say from './wording.ts';

const OUTCOME_STYLES: Record<'exited' | 'stopped' | 'lost', { style: Style }> = {
  exited: { style: 'yellow' },
  stopped: { style: 'gray' },
  lost: { style: 'red' },
};

/** The report for a terminal: what needs the person first, then the timelines, then each agent. */
export function reportText(report: Report, width: number, paint: Paint): string {
  const problems = say.latest(
    report.problems,
    ({ at, reason, times }) => `${say.when(at)}  ${say.oneLine(reason)}${say.repeats(times)}`,
  );
  const sections =
    report.agents.length === 0
      ? [...(report.needs.length > 0 ? [needsLines(report, paint)] : []), [say.NOTHING_HAPPENED]]
      : [
          [`${paint('bold', say.oneLine(basename(report.root)))}  ${say.period(report)}`],
          needsLines(report, paint),
          ...(report.tasks.length > 0
            ? [[paint('bold', 'Tasks'), ...labelled(taskRows(report, say.oneLine), paint)]]
            : []),
          chart(report, width, paint),
          ...report.agents.map((agent) => agentLines(agent, paint)),
        ];
  if (problems.length > 0) sections.push([paint('bold', 'Problems'), ...problems.map((line) => `  ${line}`)]);
  return `${sections.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function needsLines({ needs }: Report, paint: Paint): string[] {
  const lines = needs.flatMap(({ who, at, reason, commands }) => [
    `  ${paint('bold', say.oneLine(who))}  ${say.oneLine(reason)} (since ${say.when(at)})`,
    ...commands.map((command) => `    ${paint('cyan', say.oneLine(command))}`),
  ]);
  return lines.length > 0 ? [paint(['bold', 'yellow'], 'Needs you'), ...lines] : [paint('green', 'Nothing needs you.')];
}

function agentLines(agent: AgentReport, paint: Paint): string[] {
  const { word, reason } = agent.outcome;
  const { style } = { ...PHASE_LOOKS, ...OUTCOME_STYLES }[word];
  return [
    `${paint('bold', say.labelOf(agent))}  ${paint(style, word)}${reason && ` (${say.oneLine(reason)})`}`,
    ...labelled(agentRows(agent, say.oneLine), paint),
  ];
}

function labelled(rows: Rows, paint: Paint): string[] {
  return Object.entries(rows).flatMap(([label, lines]) =>
    lines.map((line, index) => `  ${paint('dim', (index === 0 ? label : '').padEnd(9))} ${line}`),
  );
}
