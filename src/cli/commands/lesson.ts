import { type Command, InvalidArgumentError, Option } from 'commander';
import { ORIGINS } from '../../lessons/event.ts';
import { example } from '../helpers.ts';

/** Each subcommand's work is imported only when it runs, so that each starts fast. */
export function define(lesson: Command): void {
  const subcommand = (
    name: string,
    summary: string,
    load: () => Promise<{ run(command: Command): unknown }>,
  ): Command => {
    const command = lesson
      .command(name)
      .description(summary)
      .option('--dir <dir>', 'the workspace that holds lessons/');
    return command.action(async () => void (await (await load()).run(command)));
  };
  const json = ['--json', 'print JSON'] as const;
  const shipped = ['--shipped', 'include the lessons that come with kickmux'] as const;

  example(lesson, 'kickmux lesson match "git push --force"', 'kickmux lesson check --strict');
  example(
    subcommand('match', 'Show which lessons a text triggers, and why', () => import('./lesson/match.ts'))
      .argument('<text...>', 'a prompt, a command or its output; - reads standard input')
      .option('--all', 'list every match, not only those that one event would deliver')
      .addOption(new Option('--in <where>', 'match as a text from there; default: from anywhere').choices(ORIGINS))
      .option('--tool <name>', 'match as a call of this tool')
      .option('--category <name>', 'match as an agent with this category')
      .option(...shipped)
      .option(...json),
    'kickmux lesson match "fatal: refusing to merge unrelated histories"',
    'npm test 2>&1 | kickmux lesson match --all -',
  );
  example(
    subcommand('check', 'Find mistakes in lessons and their companions', () => import('./lesson/check.ts'))
      .argument('[files...]', 'report only on these files and their other halves')
      .option('--strict', 'fail on warnings too')
      .option('--fix', 'mend links, and touch nothing else')
      .option('--staged', 'check what the next git commit changes, as it is staged')
      .option('--install-hook', 'add a git pre-commit hook, unless there is one')
      .option(...json),
    'kickmux lesson check --strict',
    'kickmux lesson check --install-hook',
  );
  example(
    describingLesson(subcommand('new', 'Write a lesson and its companion, linked', () => import('./lesson/new.ts')))
      .argument('<category/name>', 'where it goes under lessons/; a bare name goes under general/')
      .addOption(new Option('--guard <when>', 'stop a matching command before it runs').choices(['once', 'always']))
      .option(...json),
    'kickmux lesson new lean/no-sorry -k "declaration uses sorry" --rule "Prove it, or report it as open."',
  );
  example(
    subcommand('list', 'List the lessons', () => import('./lesson/list.ts'))
      .option(...shipped)
      .option(...json),
    'kickmux lesson list --shipped',
  );
  example(
    subcommand('replay', 'Show what would have fired in past conversations', () => import('./lesson/replay.ts'))
      .argument('[transcripts...]', "files or folders of any supported CLI; default: this project's conversations")
      .option(...shipped)
      .option('--category <name>', 'match as an agent with this category')
      .option('--all', 'list every lesson that never fired')
      .option(...json),
    'kickmux lesson replay --shipped',
    'kickmux lesson replay ~/.claude/projects',
  );
  example(
    describingLesson(
      subcommand(
        'propose',
        'Offer a draft lesson about a failure, for the person to review',
        () => import('./lesson/propose.ts'),
      ),
    )
      .argument('[name]', 'a short name')
      .argument('[-]', 'read a whole lesson from standard input, in place of the options')
      .option('--failure <file>', "outside an agent's pane: what the failing check printed"),
    'kickmux lesson propose stale-client -k "unknown field in model" --rule "Run npm run generate after a schema change."',
  );
  example(
    subcommand(
      'review',
      'Read the drafts that agents proposed, and accept or reject them',
      () => import('./lesson/review.ts'),
    )
      .argument('[drafts...]', 'ids or names; default: all that wait')
      .addOption(new Option('--accept', 'write them under lessons/learned/').conflicts('reject'))
      .option('--reject', 'drop them, and refuse their like from now on')
      .option('--all', 'decide on every draft that waits')
      .option(...json),
    'kickmux lesson review',
    'kickmux lesson review 4f2a9c --accept',
  );
  example(
    subcommand('backfill', 'List the lessons that have no companion', () => import('./lesson/backfill.ts'))
      .option('--scaffold', 'write an empty companion for each, linked')
      .option('--agent [name]', 'ask a running agent to write them')
      .option(...json),
    'kickmux lesson backfill --scaffold --agent docs',
  );
  example(
    subcommand('stats', 'Count lessons, and show how they fire', () => import('./lesson/stats.ts'))
      .option('--all', 'list every session and keyword')
      .option(...json),
    'kickmux lesson stats',
  );
  example(
    subcommand('grade', 'Say how well an agent session went', () => import('./lesson/grade.ts'))
      .argument('<session>', "a session from `lesson stats`, the start of one, or an agent's name for its latest")
      .argument('<score>', 'from 0 to 1, a percentage, pass or fail'),
    'kickmux lesson grade prover 0.8',
  );
  example(
    subcommand('effect', 'Estimate which lessons help and which harm', () => import('./lesson/effect.ts')).option(
      ...json,
    ),
    'kickmux lesson effect',
  );
  example(
    subcommand(
      'hook',
      "Deliver lessons from an agent CLI's own hook, with no server",
      () => import('./lesson/hook.ts'),
    ).option('--category <name>', 'select lessons that name session_categories'),
    `echo '{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"git push --force"}' | kickmux lesson hook`,
  );
}

function describingLesson(command: Command): Command {
  return command
    .option('-k, --keyword <phrase>', 'a phrase that triggers it; repeat for more', (one, all: string[] = []) => [
      ...all,
      one,
    ])
    .option('--in <where>', `where its keywords count: any of ${ORIGINS.join(',')}`, addOrigins)
    .option('--rule <sentence>', 'what to do; with a keyword, this makes the lesson active')
    .option('--context <text>', 'when it applies')
    .option('--title <text>', 'its heading');
}

function addOrigins(list: string, before: string[] = []): string[] {
  const origins = list.toLowerCase().split(/[ ,]+/);
  if (origins.every((origin) => ORIGINS.some((known) => known === origin))) return [...before, ...origins];
  throw new InvalidArgumentError(`Allowed choices are ${ORIGINS.join(', ')}.`);
}
