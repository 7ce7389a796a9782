import type { Command } from 'commander';
import type { Diagnosis } from '../../clis/preflight.ts';
import { EXIT } from '../../common/errors.ts';
import { paint, type Style } from '../../common/paint.ts';
import { plainText, plural } from '../../common/text.ts';
import { example, printJson, projectOf } from '../helpers.ts';
import { withProgress } from '../progress.ts';

const LABELS: Record<Diagnosis['level'], [Style, string]> = {
  ok: ['green', '✓ ok     '],
  warning: ['yellow', '! warning'],
  problem: ['red', '✗ problem'],
};

export function define(command: Command): void {
  command.option('--live', "also start each agent's CLI, to see that it reaches its prompt; no model is asked");
  command.option('--json', 'print JSON').action(async ({ json, live = false }: { json?: boolean; live?: boolean }) => {
    const { examine } = await import('../../setup/doctor.ts');
    const sections = await withProgress('Checking the set-up', () => examine(projectOf(command), live));
    const checks = sections.flatMap(({ subject, diagnoses }) =>
      diagnoses.map((diagnosis) => ({ subject, ...diagnosis })),
    );
    const count = (level: Diagnosis['level']): number => checks.filter((check) => check.level === level).length;
    const [problems, warnings] = [count('problem'), count('warning')];
    if (problems > 0) process.exitCode = EXIT.failure;
    if (json) return printJson({ problems, warnings, checks });
    const lines = sections.flatMap(({ subject, diagnoses }) => [
      paint('bold', plainText(subject)),
      ...diagnoses.map(shown),
    ]);
    process.stdout.write(`${lines.join('\n')}\n\n${plural(problems, 'problem')}, ${plural(warnings, 'warning')}.\n`);
  });
  example(command, 'kickmux doctor --live && kickmux up');
}

function shown({ level, text, mend, screen }: Diagnosis): string {
  const details = [...(screen?.split('\n').map((line) => `│ ${line}`) ?? []), ...(mend ? [`→ ${mend}`] : [])];
  const lines = [text, ...details].map(plainText);
  return `  ${paint(...LABELS[level])}  ${lines.join(`\n${' '.repeat(13)}`)}`;
}
