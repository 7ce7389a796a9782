import { projectFacts, projectName, projectNeeds } from '../src/protocol/describe-project.ts';
import type { Dialog } from '../src/tui/store.ts';
import { hintSpans } from './footer.tsx';
import { quiet, tail } from './line.tsx';
import { emptyRows, listRows, type Page, pageTitle, type Room, selectedIndex } from './page.ts';

export function projectsPage({ list, selected }: Dialog & { type: 'projects' }, current: string, room: Room): Page {
  const { projects = [], problems = [] } = list ?? {};
  const index = selectedIndex(
    projects.map(({ socket }) => socket),
    selected,
  );
  const listed = listRows(projects, { index, size: 2, height: room.height }, (project, chosen) => {
    const [need, ...others] = projectNeeds(project);
    const facts = projectFacts(project);
    // The end of a path is the part that tells it from the others.
    const name = tail(projectName(project), Math.max(8, room.width - facts.length - 12));
    return [
      {
        left: [
          { text: name, bold: true, tone: chosen ? 'accent' : 'plain' },
          quiet(project.root === current ? '  (here)' : ''),
        ],
        right: [{ text: facts }],
      },
      {
        left: [need ? { text: `◆ ${need}`, tone: 'warning' } : quiet('nothing needs you')],
        right: others.length > 0 ? [{ text: `and ${others.length} more`, tone: 'warning' }] : [],
      },
    ];
  });
  return {
    title: pageTitle('Projects', problems.length > 0 && { text: `${problems.length} without an answer`, tone: 'bad' }),
    ...(list ? listed : emptyRows('Asking each project…')),
    hints: hintSpans([
      ['Enter', 'switch to it'],
      ['q', 'close'],
    ]),
  };
}
