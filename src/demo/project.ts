import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { packageFile } from '../package.ts';
import { BACKLOG_CONFIG, BACKLOG_FILES } from './backlog.ts';
import { BUILDER, REVIEWER } from './tour.ts';

const CHECK = `import { slug } from './slug.mjs';
const cases = { 'Hello World': 'hello-world', 'Crème Brûlée': 'creme-brulee', ' Why? Because! ': 'why-because' };
for (const [title, wanted] of Object.entries(cases)) {
  const got = slug(title);
  console.log(got === wanted ? \`ok    \${wanted}\` : \`FAIL  wanted \${wanted} but got \${got}\`);
  if (got !== wanted) process.exitCode = 1;
}
`;

const SKILL = `---
description: How code is written in this project.
---

# House style

Work in small steps. Each one should leave fewer cases failing than the last.

**Always run \`node check.mjs\` after an edit.** **Never change the check.**
`;

const LESSON = `---
match:
  keywords: ["but got crème"]
status: active
---

# Accented letters are not ASCII

## Rule

Ask how text is normalised before you compare or strip its letters.
`;

const ANSWER = 'Normalise to NFD, then drop the combining marks.';

/** The files of the demo's project. All that the stand-ins store goes under `home`. */
export function demoFiles(home: string, withBacklog: boolean): Record<string, string> {
  const standIn = (name: string): object => ({
    command: [process.execPath, packageFile('dist/stand-in.js'), '--script', `.tour/${name}.json`],
    profile: 'claude',
    env: { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude'), PATH: `${dirname(process.execPath)}:/usr/bin:/bin` },
  });
  const config = {
    agents: {
      builder: {
        ...standIn('builder'),
        prompt: 'Make `node check.mjs` pass.',
        automode: true,
        declineAfter: '10m',
        skills: ['house-style'],
        tabs: ['expert'],
        peers: ['reviewer'],
        kick: { idle: '5s', giveUpAfter: 10 },
        refresh: { every: '22s' },
        done: { check: 'node check.mjs' },
      },
      reviewer: { ...standIn('reviewer'), prompt: 'Review what builder sends you.', peers: ['builder'] },
    },
    tasks: withBacklog ? { ...BACKLOG_CONFIG, worker: standIn('worker') } : undefined,
    tabs: { expert: { command: ['/bin/sh', '-c', `sleep 3; echo "${ANSWER}"`] } },
  };
  return {
    'kickmux.yaml': stringify(config),
    ...(withBacklog && BACKLOG_FILES),
    'slug.mjs': 'export const slug = (title) => title;\n',
    'check.mjs': CHECK,
    'skills/house-style/SKILL.md': SKILL,
    'lessons/text/accents.md': LESSON,
    '.tour/builder.json': JSON.stringify({ rules: BUILDER }),
    '.tour/reviewer.json': JSON.stringify({ rules: REVIEWER }),
  };
}
