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
  command.option('--json', 'print JSON').action(async ({ json }: { json?: boolean }) => {
    const { examine } = await import('../../setup/doctor.ts');
    const sections = await withProgress('Checking the set-up', () => examine(projectOf(command)));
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
  example(command, 'kickmux doctor && kickmux up');
}

function shown({ level, text, mend }: Diagnosis): string {
  return `  ${paint(...LABELS[level])}  ${plainText(text)}${mend ? `\n${' '.repeat(13)}→ ${plainText(mend)}` : ''}`;
}
