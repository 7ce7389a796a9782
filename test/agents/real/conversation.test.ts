import { expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { CHOSEN_CLIS } from '../rig/recipes.ts';

const REPLY = Array.from({ length: 150 }, (_, line) => `Finding ${line + 1} of many.`).join('\n\n');

test.each(CHOSEN_CLIS)('the start of a long reply of %s is captured and found', async (cli) => {
  const project = await realProject(cli);
  project.api.on(/List the findings/, [{ say: REPLY }]);
  await project.upWithHooks();
  await project.ok('send', 'main', 'List the findings.');
  await project.until('the reply', async () => (await project.ok('capture')).includes('Finding 150 of'));
  await project.until('its start', async () => (await project.ok('capture', '--scrollback')).includes('Finding 1 of'));
  const peer = await project.connect();
  const match = await project.until('a match', () =>
    peer.call('searchConversation', { text: 'finding 3 of', skip: 0 }),
  );
  peer.close();
  expect(match?.lines[match.at]).toBe('Finding 3 of many.');
});
