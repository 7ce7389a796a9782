import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openTerminal } from '../../support/terminal.ts';
import { realProject } from '../rig/real-project.ts';
import { ALLOW_SHELL, CHOSEN_CLIS } from '../rig/recipes.ts';

const WAIT = 'touch began; until [ -e go ]; do sleep 0.1; done; echo waited $((6 * 7))';
const TASK = 'Carry the parcel home.';

test.each(CHOSEN_CLIS)(
  '%s finishes a running command across a SIGKILL of the supervisor, with its viewer still attached',
  async (cli) => {
    const project = await realProject(cli, {
      agent: { prompt: TASK },
      files: { 'wait.sh': WAIT },
      settings: ALLOW_SHELL[cli],
    });
    const { api } = project;
    api.plan.push({ shell: 'sh wait.sh' }, { say: 'The parcel is home.' });
    await project.upWithHooks();
    const viewer = openTerminal(project);
    await project.until('the command', () => existsSync(project.path('began')));
    await viewer.sees('╭ main');
    const before = await project.status();
    process.kill(before.server.pid, 'SIGKILL');
    await project.event('server.started', {}, 2);
    await project.ok('send', 'main', 'Take the long road.');
    project.write('go', '');

    await project.hears('waited 42');
    await viewer.sees('The parcel is home.');
    await project.event('message.delivered', { kind: 'send' });
    await project.state('idle');
    expect((await project.status()).agents[0]?.pid).toBe(before.agents[0]?.pid);
    expect(viewer.output()).not.toContain('the server is gone');
    expect([TASK, 'Take the long road.'].map((text) => api.timesHeard(text))).toEqual([1, 1]);
  },
);
