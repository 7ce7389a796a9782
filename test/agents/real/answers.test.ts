import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { InboxItem } from '../../../src/protocol/inbox.ts';
import type { Reply } from '../rig/dialects.ts';
import { realProject } from '../rig/real-project.ts';
import { type AnyCli, CHOSEN_CLIS } from '../rig/recipes.ts';
import { takeSeat } from '../rig/seat.ts';

const OPTIONS = [
  { label: 'SQLite', description: 'small' },
  { label: 'Postgres', description: 'large' },
];
const QUESTION = { question: 'Which database?', header: 'DB', options: OPTIONS };
/** Each CLI's tool for a question. */
const ASKS: Record<AnyCli, Reply['tool']> = {
  claude: { name: 'AskUserQuestion', input: { questions: [{ ...QUESTION, multiSelect: false }] } },
  codex: { name: 'request_user_input', input: { questions: [{ ...QUESTION, id: 'db' }] } },
  gemini: { name: 'ask_user', input: { questions: [{ ...QUESTION, type: 'choice' }] } },
  opencode: { name: 'question', input: { questions: [QUESTION] } },
  copilot: {
    name: 'ask_user',
    input: {
      message: QUESTION.question,
      requestedSchema: { properties: { db: { type: 'string', enum: ['SQLite', 'Postgres'] } } },
    },
  },
  qwen: { name: 'ask_user_question', input: { questions: [{ ...QUESTION, multiSelect: false }] } },
};
const TALL = Array.from({ length: 70 }, (_, line) => `touch tall-${line}`).join('\n');

/** The replies that put a plan before the person. `asked` is the latest request, which names the place for a plan's file. */
const PLANS: Partial<Record<AnyCli, (plan: string, asked: string) => Reply[]>> = {
  claude: (content, asked) => [
    { write: { path: /\/[^\s`"\\]*\/plans\/[\w-]+\.md/.exec(asked)?.[0] ?? '', content } },
    { tool: { name: 'ExitPlanMode', input: {} } },
  ],
  codex: (plan) => [{ say: `<proposed_plan>\n${plan}\n</proposed_plan>` }],
  gemini: (content, asked) => [
    { write: { path: `${/(?<=[\s`])\/[^\s`"\\]*\/plans/.exec(asked)?.[0]}/plan.md`, content } },
    { tool: { name: 'exit_plan_mode', input: { plan_filename: 'plan.md' } } },
  ],
  copilot: (summary) => [{ tool: { name: 'exit_plan_mode', input: { summary, recommendedAction: 'autopilot' } } }],
  qwen: (plan) => [{ tool: { name: 'exit_plan_mode', input: { plan } } }],
};
const ENTERS_PLAN_MODE: Partial<Record<AnyCli, Reply['tool']>> = {
  claude: { name: 'EnterPlanMode', input: {} },
  gemini: { name: 'enter_plan_mode', input: {} },
  qwen: { name: 'enter_plan_mode', input: { userRequested: true } },
};
const TALL_PLAN = Array.from({ length: 70 }, (_, line) => `- Step ${line} of the long way`).join('\n');

async function asking(cli: AnyCli) {
  const args = cli === 'codex' ? ['-c', 'features.default_mode_request_user_input=true'] : [];
  const project = await realProject(cli, { args });
  const made = (file: string) => existsSync(project.path(file));
  const prompt = async (replies: Reply | Reply[]) => {
    await project.state('idle');
    project.api.plan.push(...[replies].flat());
    await project.ok('send', 'main', 'Go on.');
  };
  const shows = (text: string) =>
    project.until(`the inbox to show ${text}`, async () => {
      const items: InboxItem[] = JSON.parse(await project.ok('inbox', '--json'));
      return items.find((item) => item.answers.length > 0 && item.text.includes(text));
    });
  /** Has the model make a call, and waits until the inbox shows it. */
  const provoke = (replies: Reply | Reply[], text: string) => prompt(replies).then(() => shows(text));
  const answer = async (...words: string[]) => {
    const before = project.api.requests.length;
    expect(await project.ok('answer', 'main', ...words)).not.toContain('still');
    await project.until('the next request', () => project.api.requests[before]);
  };
  return { project, made, prompt, shows, provoke, answer };
}

describe.each(CHOSEN_CLIS)('%s', (cli) => {
  test('allow, deny with a reason, a reply and no answer each lead on to the next request', async () => {
    const { project, made, provoke, answer } = await asking(cli);
    await project.upWithHooks();

    await provoke({ shell: 'touch allowed', escalate: true }, 'touch allowed');
    expect(made('allowed')).toBe(false);
    await answer('--allow');
    expect(made('allowed')).toBe(true);

    await provoke({ shell: 'touch denied', escalate: true }, 'touch denied');
    await answer('--deny', 'Use the mirror.');
    await project.hears('Use the mirror.');

    await provoke({ shell: TALL, escalate: true }, TALL);
    await answer('--allow');
    expect(made('tall-69')).toBe(true);

    await provoke({ tool: ASKS[cli] }, 'Which database?');
    await answer('DuckDB, please.');
    await project.hears('DuckDB, please.');

    await project.state('idle');
    project.write('kickmux.yaml', project.read('kickmux.yaml').replace('  main:\n', '  main:\n    declineAfter: 1s\n'));
    await project.ok('reload');
    project.api.plan.push({ shell: 'touch unanswered', escalate: true });
    await project.ok('send', 'main', 'Go on.');
    await project.hears('Nobody is there');
    expect(await project.event('dialog.declined')).toMatchObject({
      summary: expect.stringContaining('touch unanswered'),
    });
    expect(['denied', 'unanswered'].map(made)).toEqual([false, false]);
  });

  test.runIf(process.env.KICKMUX_TEST_ALL)(
    'an edit and a plan can be read and answered, and no answer widens its rights',
    async () => {
      const { project, made, prompt, shows, provoke, answer } = await asking(cli);
      await project.upWithHooks();
      // Codex asks only for what its sandbox forbids.
      const edit = async (name: string, ...words: string[]) => {
        const file = cli === 'codex' ? `.codex/${name}` : name;
        await provoke({ write: { path: project.path(file), content: `the ${name} line\n` } }, `+the ${name} line`);
        await answer(...words);
        return made(file);
      };
      expect(await edit('first', '--allow')).toBe(true);

      const propose = PLANS[cli];
      if (propose) {
        const before = project.api.requests.length;
        const tool = ENTERS_PLAN_MODE[cli];
        if (tool) {
          await prompt({ tool });
          if (cli === 'gemini') await shows('Enter Plan Mode').then(() => answer('--allow'));
          await project.until('plan mode', () => project.api.requests[before + 1]);
        } else {
          await project.state('idle');
          const { press, screen } = await takeSeat(project);
          press('\x1b[Z');
          await project.until('plan mode', async () => /\bPlan\b/.test(await screen()));
        }
        const asked = JSON.stringify(project.api.requests.at(-1)?.body);
        const tall = await provoke(propose(TALL_PLAN, asked), 'of the long way');
        expect(tall?.kind).toBe('plan');
        expect(tall?.answers.includes('allow')).toBe(
          ['Step 0 ', 'Step 69 '].every((step) => tall?.text.includes(step)),
        );
        await answer('--deny', 'Make it shorter.');
        await project.hears('Make it shorter.');

        await provoke(propose('# Plan\n\n1. Add the table\n2. Drop the old one', asked), 'Drop the old one');
        await answer('--allow');
      }
      expect(await edit('second', '--deny')).toBe(false);
    },
  );
});
