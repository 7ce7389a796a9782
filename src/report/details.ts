import { plainText, plural, withoutStackFrames } from '../common/text.ts';
import type { AgentReport, Commit, Moment, Refusal, Report } from './report.ts';
import * as say from './wording.ts';

// The report's rows, for the terminal and for Markdown alike.

const QUOTED_LINES = 6;

/** Makes one line of text that came from an agent, a file or the journal safe where it is shown. */
export type Quote = (text: string) => string;

/** Labelled groups of lines. An empty group is not shown. */
export type Rows = Record<string, string[]>;

export function agentRows(agent: AgentReport, quote: Quote): Rows {
  const moment = ({ at, reason }: Moment): string => `${say.when(at)}  ${quote(reason)}`;
  const commit = ({ at, hash, subject, shared }: Commit): string =>
    moment({ at, reason: `${hash} ${subject}` }) + (shared ? ' (shared folder)' : '');
  const { tree, lastWords, lastFailedCheck: failed } = agent;
  const rows = {
    checked: [tree ? `tree ${quote(tree)}` : ''],
    time: [say.timeSpent(agent)],
    cost: [[say.dollars(agent.cost), say.tokens(agent.tokens)].filter(Boolean).join(' · ')],
    kicks: [say.kickSummary(agent)],
    handoffs: say.latest(agent.handoffs, moment),
    revivals: say.latest(agent.revivals, moment),
    commits: [...say.latest(agent.commits, commit), diffstat(agent)],
    said: lastWords ? shortened(linesOf(lastWords.text)).map(quote) : [],
    failed: failed?.reason
      ? [moment(failed), ...linesOf(withoutStackFrames(failed.tail)).slice(-QUOTED_LINES).map(quote)]
      : [],
    refused: agent.refusals.flatMap((refusal) => refusalLines(refusal, quote)),
    also: [say.otherCounts(agent)],
  };
  return Object.fromEntries(Object.entries(rows).map(([label, lines]) => [label, lines.filter(Boolean)]));
}

/** Tasks by how they stand. */
export function taskRows({ tasks }: Report, quote: Quote): Rows {
  const groups = Map.groupBy(tasks, ({ state }) => state);
  return Object.fromEntries(
    [...groups].map(([state, group]) => [
      state,
      group.map(({ id, title, reason, commit }) => {
        const note = state === 'done' ? commit?.slice(0, 7) : reason;
        return quote(`${title || id}${note ? ` (${note})` : ''}`);
      }),
    ]),
  );
}

function refusalLines({ at, summary, rule, times }: Refusal, quote: Quote): string[] {
  return [`${say.when(at)}  ${quote(summary)}${say.repeats(times)}`, rule ? `to allow it: ${quote(rule)}` : ''];
}

function diffstat({ diffstat: total }: AgentReport): string {
  return total ? `${plural(total.files, 'file change')}, +${total.insertions} -${total.deletions}` : '';
}

function linesOf(text: string): string[] {
  return plainText(text)
    .split('\n')
    .filter((line) => line.trim());
}

function shortened(lines: string[]): string[] {
  return lines.length > QUOTED_LINES ? [...lines.slice(0, QUOTED_LINES - 1), '…'] : lines;
}
