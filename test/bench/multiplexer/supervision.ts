import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { STAND_IN } from '../../support/agents.ts';
import { lesson } from '../../support/lessons.ts';
import { drive } from '../../support/project.ts';
import { type Contender, kickmux } from './contenders.ts';
import type { Session } from './session.ts';

const LESSONS = 3000;
const WORKERS = ['worker0', 'worker1', 'worker2'];
const NUDGE_EVERY_MS = 200;
const EDIT_EVERY_MS = 1000;

const lessonFile = (index: number) => `lessons/bench/lesson-${index}.md`;
const lessonText = (index: number, rule?: string) => lesson(`Lesson ${index}`, `rare phrase number ${index}`, { rule });

/** kickmux with work to do beside its plain panes: stand-in agents that use tools and claim to be done, and lessons. */
export const busyKickmux: Contender = {
  ...kickmux,
  prepare(project, panes) {
    const commands = kickmux.prepare(project, panes);
    const rules = [
      { when: 'Claim', steps: [{ run: 'kickmux done Finished' }] },
      { when: 'Work', steps: [{ think: 100 }, { run: 'date +%N | tee work.txt' }, { think: 100 }] },
    ];
    project.write('../script.json', JSON.stringify({ rules }));
    const worker = {
      command: [process.execPath, STAND_IN, '--script', join(project.base, 'script.json')],
      profile: 'claude',
      prompt: 'Work.',
      budget: { wakeups: false },
      done: { check: 'true' },
    };
    const { agents } = parse(project.read('kickmux.yaml'));
    for (const name of WORKERS) agents[name] = structuredClone(worker);
    project.write('kickmux.yaml', stringify({ agents }));
    for (let index = 0; index < LESSONS; index++) project.write(lessonFile(index), lessonText(index));
    return commands;
  },
};

/** Nudges the workers and edits a lesson until the returned function is called, which says what that came to. */
export function keepBusy({ project }: Session) {
  const { nudge, events } = drive(project);
  let [nudges, edits] = [0, 0];
  const timers = [
    setInterval(
      () => nudge(WORKERS[nudges % WORKERS.length] as string, ++nudges % 10 ? 'Work.' : 'Claim it.'),
      NUDGE_EVERY_MS,
    ),
    setInterval(() => project.write(lessonFile(0), lessonText(0, `Edit ${++edits}.`)), EDIT_EVERY_MS),
  ];
  return () => {
    for (const timer of timers) clearInterval(timer);
    const delivered = events('message.delivered');
    const byHook = delivered.filter(({ route }) => route === 'hook');
    return `${delivered.length} messages (${byHook.length} in hooks' replies), ${events('agent.done').length} checks passed, ${edits} edits of one of ${LESSONS} lessons`;
  };
}
