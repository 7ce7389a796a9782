import type { Rule, Step } from './stand-in/script.ts';

// The stand-ins' scripts. Each scene is set off by a message that kickmux really sends, never by the clock.

const PAUSE: Step = { think: 1200 };
const CHECK: Step = { run: 'node check.mjs' };

function edit(steps: string): { run: string } {
  return { run: `echo "export const slug = (title) => title${steps};" > slug.mjs` };
}

const LOWER = '.toLowerCase()';
const UNACCENT = ".normalize('NFD').replace(/\\p{M}/gu, '')";
const DASHES = ".replaceAll(' ', '-')";

/** One long turn, which a refresh and then the request for a handoff have to reach with no keystroke. */
const LONG_TURN: Step[] = ['cat slug.mjs', 'cat check.mjs', 'ls', 'node check.mjs', 'wc -c slug.mjs'].flatMap(
  (command, index) => [{ think: 2200 }, { context: 42 + index * 8 }, { run: command }],
);

export const BUILDER: Rule[] = [
  {
    when: 'Handoff from your previous context',
    times: 1,
    steps: [
      { context: 6 },
      { say: 'A new context, with my skills, the task and the handoff. Only punctuation is left.' },
      PAUSE,
      edit(`${LOWER}${UNACCENT}.match(/\\w+/g).join('-')`),
      CHECK,
      PAUSE,
      { run: 'kickmux done "All three cases pass"' },
      {
        say: 'That was the tour: a kick, a dialog, a lesson, a tab, a nudge, a refresh and a handoff.\nCtrl+Q then t shows the backlog that other agents landed meanwhile, and Ctrl+Q then q leaves.',
      },
    ],
  },
  {
    when: 'Write your handoff now',
    times: 1,
    steps: [
      { say: 'kickmux says that my context is nearly full.' },
      PAUSE,
      { run: 'kickmux handoff "Case and accents work. Next: drop punctuation in slug.mjs."' },
      { say: 'Handoff written. Left to myself, I would now sit here until morning.' },
      { think: 2000 },
    ],
  },
  {
    when: 'Your task',
    times: 1,
    steps: [
      { context: 9 },
      PAUSE,
      { run: 'cat slug.mjs' },
      PAUSE,
      { say: 'It returns the title unchanged. Next I will rewrite slug(). Let me know if you would like me to go on!' },
    ],
  },
  {
    when: 'Take the next action now',
    times: 1,
    steps: [
      { context: 18 },
      { say: 'Kicked. Back to work, with an edit that needs your permission.' },
      { say: 'Ctrl+Q then m opens the inbox. If you do not answer there, the demo will.' },
      { dialog: edit(LOWER + DASHES).run },
      CHECK,
      PAUSE,
      { run: 'kickmux ask "How do I strip accents in JavaScript?"' },
      { say: 'I have asked the expert tab, and its answer will wake me.' },
    ],
  },
  {
    when: '\\.kickmux/answers/',
    times: 1,
    steps: [
      { context: 30 },
      { run: 'cat .kickmux/answers/*' },
      PAUSE,
      edit(LOWER + UNACCENT + DASHES),
      { run: 'kickmux nudge reviewer "Please look at slug.mjs"' },
    ],
  },
  {
    when: 'From the agent reviewer',
    times: 1,
    steps: [{ say: 'A nudge from the reviewer. This will take a while.' }, ...LONG_TURN],
  },
  { when: 'A refresh of your skills', steps: [{ say: 'My skill has been refreshed: run the check after an edit.' }] },
  { when: 'Accented letters are not ASCII', steps: [{ say: 'That output matched a lesson about accents.' }] },
];

export const REVIEWER: Rule[] = [
  {
    when: 'Please look at slug',
    times: 1,
    steps: [
      { context: 12 },
      CHECK,
      PAUSE,
      { run: 'kickmux nudge builder "Punctuation still gets through"' },
      { run: 'kickmux done "Reviewed"' },
    ],
  },
  { when: 'Your task', times: 1, steps: [{ context: 4 }, { say: 'Ready when builder is.' }] },
];
