import { type Command, Option } from 'commander';
import { UserError } from '../../common/errors.ts';
import { paint } from '../../common/paint.ts';
import { buildReport, type Scope } from '../../report/build.ts';
import { reportMarkdown } from '../../report/markdown.ts';
import { reportText } from '../../report/text.ts';
import { newerJournalNotice } from '../../store/journal-reader.ts';
import { example, printJson, projectOf, sinceOption, warn } from '../helpers.ts';
import { withProgress } from '../progress.ts';

const MAX_WIDTH = 120;
const PIPED_WIDTH = 80;

export function define(command: Command): void {
  command
    .argument('[agent]', 'only this agent')
    .option('--since <when>', 'a duration or a date (default: the 24 hours up to the last event)', sinceOption)
    .option('--run <id>', 'only this headless run')
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .option('--json', 'print JSON')
    .action(async (agent: string | undefined, options: Scope & { markdown?: boolean; json?: boolean }) => {
      const { root } = projectOf(command);
      const notice = newerJournalNotice(root, options.since);
      if (notice) warn(notice);
      const report = await withProgress('Reading the journal', (step) =>
        buildReport(root, { ...options, agent }, step),
      );
      if (report.agents.length === 0 && (agent || options.run))
        throw new UserError(
          `the journal has nothing on ${[agent, options.run && `run ${options.run}`].filter(Boolean).join(' in ')} in this period`,
        );
      const width = Math.min(process.stdout.columns || PIPED_WIDTH, MAX_WIDTH);
      if (options.json) printJson(report);
      else process.stdout.write(options.markdown ? reportMarkdown(report) : reportText(report, width, paint));
    });
  example(command, 'kickmux report', 'kickmux report prover --since 7d --markdown > week.md');
}
