import type { Command } from 'commander';
import { UsageError, UserError } from '../../../common/errors.ts';
import { firstLine } from '../../../common/text.ts';
import { type ContextRecord, contextsOf } from '../../../lessons/contexts.ts';
import { appendLedger, readLedger } from '../../../store/ledger.ts';
import { print, warn } from '../../helpers.ts';
import { workspaceOf } from './shared.ts';

export function run(command: Command): void {
  const [wanted = '', written = ''] = command.args;
  const score = parseScore(written);
  const { root } = workspaceOf(command);
  const session = findSession(contextsOf(readLedger(root, warn)), wanted);
  const failure = appendLedger(root, session, { type: 'grade', score });
  if (failure) throw new UserError(`the grade was not saved: ${failure}`);
  print(`Graded ${session}: ${score}.`);
}

function parseScore(written: string): number {
  const text = written
    .trim()
    .toLowerCase()
    .replace(/^pass(ed)?$/, '1')
    .replace(/^fail(ed)?$/, '0');
  const [, number, percent] = /^(\d*[.,]?\d+) ?(%?)$/.exec(text) ?? [];
  const score = Number(number?.replace(',', '.')) / (percent ? 100 : 1);
  if (score <= 1) return score;
  throw new UsageError(`"${firstLine(written)}" is not a score; give a number from 0 to 1, a percentage, pass or fail`);
}

function findSession(sessions: ContextRecord[], wanted: string): string {
  const named =
    sessions.find(({ session }) => session === wanted) ?? sessions.findLast(({ agent }) => agent === wanted);
  const [found, ...others] = named ? [named] : sessions.filter(({ session }) => wanted && session.startsWith(wanted));
  if (found && others.length === 0) return found.session;
  const cause = found ? `${others.length + 1} sessions start with` : 'no session in the ledger is';
  throw new UserError(`${cause} "${firstLine(wanted)}"; \`kickmux lesson stats\` lists them`);
}
