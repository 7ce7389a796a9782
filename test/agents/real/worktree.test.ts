import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { realProject } from '../rig/real-project.ts';
import { CHOSEN_CLIS } from '../rig/recipes.ts';

test.each(CHOSEN_CLIS)(
  '%s works in a worktree of a trusted project, and git clean takes nothing from it',
  async (cli) => {
    const project = await realProject(cli, { agent: { prompt: 'Go on.', worktree: true }, files: { 'a.txt': 'a' } });
    const git = (...words: string[]) => execFileSync('git', words, { cwd: project.root, env: project.env });
    git('add', '.');
    git('-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '-qm', 'Start');
    project.api.plan.push({ shell: 'kickmux done' });
    await project.upWithHooks();
    await project.event('agent.done');
    project.write('.kickmux/worktrees/main/b.txt', 'b');
    git('clean', '-xffdq');
    await expect.poll(() => project.read('.kickmux/worktrees/main/b.txt')).toBe('b');
  },
);
