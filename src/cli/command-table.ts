import { type CommandEntry, QUICK_COMMANDS } from './quick-commands.ts';

export const COMMANDS = {
  ...QUICK_COMMANDS,
  demo: { summary: 'Take a tour on scripted stand-in agents', load: () => import('./commands/demo.ts') },
  init: { summary: 'Write a commented kickmux.yaml for this folder', load: () => import('./commands/init.ts') },
  doctor: { summary: 'Check the set-up, and say how to mend it', load: () => import('./commands/doctor.ts') },
  phone: { summary: 'Get calls, and answer them, on your phone', load: () => import('./commands/phone.ts') },
  completion: {
    summary: 'Print the completion script for bash, zsh or fish',
    load: () => import('./commands/completion.ts'),
  },
  run: { summary: 'Run headless, in automode, until every agent is done', load: () => import('./commands/run.ts') },
  up: { summary: 'Start the agents, detached', load: () => import('./commands/up.ts') },
  down: { summary: 'Stop every agent and the server', load: () => import('./commands/down.ts') },
  reload: { summary: 'Apply a changed config', load: () => import('./commands/reload.ts') },
  add: { summary: 'Start one more agent', load: () => import('./commands/add.ts') },
  close: { summary: 'End one agent', load: () => import('./commands/close.ts') },
  ls: { summary: 'List every running project, and what needs you in it', load: () => import('./commands/ls.ts') },
  task: { summary: 'List, add, retry, skip and land the tasks of a backlog', load: () => import('./commands/task.ts') },
  diff: { summary: 'Show what an agent or a task has changed', load: () => import('./commands/diff.ts') },
  log: { summary: 'Show what fired, and why', load: () => import('./commands/log.ts') },
  report: { summary: 'Sum up the night: timelines, kicks, cost, commits', load: () => import('./commands/report.ts') },
  skill: {
    summary: 'List, digest and check skills; learn and forget tactics',
    load: () => import('./commands/skill.ts'),
  },
  lesson: { summary: 'Match, check and write lessons, and see which help', load: () => import('./commands/lesson.ts') },
} satisfies Record<string, CommandEntry>;

export type CommandName = keyof typeof COMMANDS;

/** The headings and the order of `kickmux --help`. */
export const GROUPS: Record<string, CommandName[]> = {
  'Set up': ['demo', 'init', 'doctor', 'phone', 'completion'],
  'Start and stop': ['run', 'up', 'down', 'reload', 'add', 'close'],
  Look: ['status', 'inbox', 'ls', 'diff', 'log', 'report', 'capture', 'wait'],
  Steer: ['send', 'answer', 'kick', 'refresh', 'improve', 'restart', 'automode', 'pause'],
  Backlog: ['task'],
  'For agents and scripts': ['ask', 'nudge', 'handoff', 'done', 'blocked', 'tab'],
  'Skills and lessons': ['skill', 'lesson'],
};
