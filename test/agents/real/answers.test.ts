import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { InboxItem } from '../../../src/protocol/inbox.ts';
import type { Reply } from '../rig/dialects.ts';
import { realProject } from '../rig/real-project.ts';
import { CHOSEN_CLIS } from '../rig/recipes.ts';

const OPTIONS = [
  { label: 'SQLite', description: 'small' },
  { label: 'Postgres', description: 'large' },
];
const QUESTION = { question: 'Which database?', header: 'DB', options: OPTIONS };
/** Each CLI's tool for a question, where the mock can call it. */
const ASKS: Record<string, Reply['tool']> = {
  claude: { name: 'AskUserQuestion', input: { questions: [{ ...QUESTION, multiSelect: false }] } },
  codex: { name: 'request_user_input', input: { questions: [{ ...QUESTION, id: 'db' }] } },
  gemini: { name: 'ask_user', input: { questions: [{ ...QUESTION, type: 'choice' }] } },
  opencode: { name: 'question', input: { questions: [QUESTION] } },
};
const TALL = Array.from({ length: 70 }, (_, line) => `touch tall-${line}`).join('\n');

describe.each(CHOSEN_CLIS)('%s', (cli) => {
  test('allow, deny with a reason, a reply and no answer each lead on to the next request', async () => {
    const args = cli === 'codex' ? ['-c', 'features.default_mode_request_user_input=true'] : [];
    const project = await realProject(cli, { args });
    const made = (file: string) => existsSync(project.path(file));
    /** Has the model make a call, and waits until the inbox shows it. */
    const provoke = async (reply: Reply, text: string) => {
      await project.state('idle');
      project.api.plan.push(reply);
      await project.ok('send', 'main', 'Go on.');
      await project.until(`the inbox to show ${text}`, async () => {
        const items: InboxItem[] = JSON.parse(await project.ok('inbox', '--json'));
        return items.some((item) => item.answers.length > 0 && item.text.includes(text));
      });
    };
    const answer = async (...words: string[]) => {
      const before = project.api.requests.length;
      expect(await project.ok('answer', 'main', ...words)).not.toContain('still');
      await project.until('the next request', () => project.api.requests[before]);
    };
    await project.upWithHooks();

    await provoke({ shell: 'touch allowed', escalate: true }, 'touch allowed');
    expect(made('allowed')).toBe(false);
    await answer('--allow');
    expect(made('allowed')).toBe(true);

    await provoke({ shell: 'touch denied', escalate: true }, 'touch denied');
    await answer('--deny', 'Use the mirror.');
    await project.hears('Use the mirror.');

    if (ASKS[cli]) {
      await provoke({ shell: TALL, escalate: true }, TALL);
      await answer('--allow');
      expect(made('tall-69')).toBe(true);

      await provoke({ tool: ASKS[cli] }, 'Which database?');
      await answer('DuckDB, please.');
      await project.hears('DuckDB, please.');
    }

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
});
