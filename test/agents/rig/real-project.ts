import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { atEnd } from '../../support/cleanup.ts';
import { drive } from '../../support/project.ts';
import { scratch } from '../../support/scratch.ts';
import { MockApi } from './mock-api.ts';
import { type Program, RECIPES } from './recipes.ts';
import { takeSeat } from './seat.ts';

export interface RealOptions {
  /** The kickmux.yaml entry of the agent, which is called `main`. */
  agent?: object;
  /** The rest of kickmux.yaml. */
  config?: object;
  files?: Record<string, string>;
  args?: string[];
  env?: Record<string, string>;
  settings?: object;
  trusted?: boolean;
}

/** A scratch git repository with one real CLI as its agent, and that CLI's mock API. Call `up()` to start it. */
export async function realProject(cli: Program, options: RealOptions = {}) {
  if (!process.env.KICKMUX_TEST_ISOLATED) throw new Error('real CLIs run only in isolation: use npm run test:agents');
  const project = drive(scratch(options.files), 90_000);
  execFileSync('git', ['init', '--quiet'], { cwd: project.root, env: project.env });
  Object.assign(project.env, { SHELL: '/bin/bash', COLORTERM: 'truecolor' }, options.env);

  /** Sets a CLI up in the scratch home with a mock of its own. */
  const setUp = async (which: Program, settings = {}) => {
    const api = await MockApi.start();
    const trusted = options.trusted === false ? [] : [project.root];
    const { command, env, files } = RECIPES[which]({ url: api.url, trusted, settings });
    for (const [file, content] of Object.entries(files)) project.write(`../home/${file}`, content);
    Object.assign(project.env, env);
    return { api, command };
  };
  const { api, command: program } = await setUp(cli, options.settings);
  const command = [...program, ...(options.args ?? [])];
  project.write('kickmux.yaml', stringify({ agents: { main: { command, ...options.agent } }, ...options.config }));

  /** Waits for the first request in which the text is new. */
  const hears = (text: string | RegExp) =>
    project.until(`the model to hear ${text}`, () =>
      api.requests.find(({ fresh }) => (typeof text === 'string' ? fresh.includes(text) : text.test(fresh))),
    );

  /** Starts kickmux, and accepts Codex's one-time review of its hooks as the person would. */
  const upWithHooks = async () => {
    await project.up();
    if (cli !== 'codex') return;
    const { peer, press, screen } = await takeSeat(project);
    const shows = async (text: string) => (await screen()).includes(text);
    await project.until('the review', () => shows('Trust all and continue'));
    // Codex drops keys that come right after a dialog opens.
    await project.until('the choice to trust them', async () => {
      press('\x1b[B');
      await sleep(400);
      return shows('› 2. Trust all');
    });
    press('\r');
    await screen();
    peer.close();
  };

  atEnd(project.down);
  return { ...project, api, command, setUp, hears, upWithHooks };
}
