import { relative } from 'node:path';
import type { Command } from 'commander';
import { plural } from '../../../common/text.ts';
import { companionState, needsCompanion } from '../../../lessons/companion.ts';
import type { Lesson } from '../../../lessons/lesson.ts';
import { checkLinks } from '../../../lessons/links.ts';
import { applyMends } from '../../../lessons/mend.ts';
import { companionPathFor, scaffoldCompanion } from '../../../lessons/scaffold.ts';
import type { Workspace } from '../../../lessons/workspace.ts';
import { print, printJson } from '../../helpers.ts';
import { catalogOf, columns, workspaceOf } from './shared.ts';

/** As much as one context can do well. */
const MAX_HANDED_OVER = 40;

interface Gap {
  path: string;
  companion: string;
  state: string;
}

export async function run(command: Command): Promise<void> {
  const { scaffold, agent, json } = command.opts<{ scaffold?: boolean; agent?: string | true; json?: boolean }>();
  const workspace = workspaceOf(command);
  if (scaffold) writeScaffolds(workspace);
  const gaps = findGaps(workspace);
  const lines = [
    ...columns(
      gaps.map(({ path, companion, state }) => [path, state === 'missing' ? 'no companion' : `unfilled: ${companion}`]),
    ),
    gaps.length > 0 ? `${plural(gaps.length, 'lesson')} with no written companion.` : 'No companion is missing.',
  ];
  if (agent && gaps.length > 0) {
    const { callServer } = await import('../../connect.ts');
    const text = request(workspace.root, gaps.slice(0, MAX_HANDED_OVER));
    const sent = await callServer(workspace, 'send', { agent: agent === true ? undefined : agent, text });
    lines.push(`Asked ${sent.agent} to write ${Math.min(gaps.length, MAX_HANDED_OVER)} of them.`);
  }
  if (json) printJson(gaps);
  else print(lines.join('\n'));
}

function findGaps(workspace: Workspace): Gap[] {
  const catalog = catalogOf(workspace);
  return catalog.lessons.filter(wantsCompanion).flatMap((lesson) => {
    const state = companionState(catalog, lesson);
    const companion = catalog.companionOf(lesson)?.path ?? companionPathFor(lesson.name, lesson.source.base);
    const gap = { path: relative(workspace.root, lesson.path), companion: relative(workspace.root, companion), state };
    return state === 'written' ? [] : [gap];
  });
}

function wantsCompanion(lesson: Lesson): boolean {
  return lesson.source.kind === 'project' && needsCompanion(lesson);
}

function writeScaffolds(workspace: Workspace): void {
  const before = catalogOf(workspace);
  const bare = before.lessons.filter((lesson) => wantsCompanion(lesson) && !before.companionOf(lesson));
  // Lessons of one name share a companion.
  for (const lesson of new Map(bare.map((each) => [each.name.toLowerCase(), each])).values()) scaffoldCompanion(lesson);
  const after = catalogOf(workspace);
  applyMends(bare.flatMap((lesson) => checkLinks(after, lesson)));
}

function request(root: string, gaps: Gap[]): string {
  return [
    `These lessons in ${root} have no companion yet. Write one for each, at the path after the arrow.`,
    "A companion is the full story behind a lesson's Rule: why it holds, worked examples, and exceptions. " +
      'Take facts from the lesson, the code and the git history, and invent no incident. Leave the lesson itself short. ' +
      'At the end, run `kickmux lesson check --fix` there to link the pairs.',
    gaps.map(({ path, companion }) => `- ${path} -> ${companion}`).join('\n'),
  ].join('\n\n');
}
