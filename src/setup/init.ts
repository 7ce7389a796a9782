import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installedClis, KNOWN_CLIS, knownClis, type NamedCli } from '../clis/registry.ts';
import { UsageError } from '../common/errors.ts';
import { EXCHANGE, exchangeFolder, placeFile } from '../common/exchange.ts';
import { findProject, projectAt } from '../common/project.ts';
import { plural } from '../common/text.ts';
import { loadConfig } from '../config/load.ts';
import { configJsonSchema } from '../config/schema.ts';
import { Catalog } from '../lessons/catalog.ts';
import { findSources } from '../lessons/sources.ts';
import { SkillLibrary } from '../skills/library.ts';

const SCHEMA_FILE = 'schema.json';
const OTHER_LESSON_FOLDERS = ['.gptme/lessons', '.claude/lessons', '.agents/lessons'];
const LISTED_SKILLS = 8;
/** Files that name a project's tests, which make a good done check. */
const CHECKS: Record<string, string> = {
  'package.json': 'npm test',
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  'pyproject.toml': 'pytest',
  Makefile: 'make test',
};

/** Writes kickmux.yaml and its schema, and gives the lines that say what was found. It overwrites no config. */
export function initialise(folder: string): string[] {
  const { root, configFile } = projectAt(folder);
  placeFile(join(exchangeFolder(root), SCHEMA_FILE), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
  if (configFile) throw new UsageError(`${configFile} exists already, and stays as it is; its schema is up to date`);

  const outer = findProject(undefined, root).configFile;
  const defaults = loadConfig(undefined);
  const clis = installedClis();
  const skills = new SkillLibrary({ root, dirs: defaults.skills.dirs })
    .list()
    .flatMap(({ name, origin }) => (origin === 'kickmux' ? [] : name));
  const otherFolders = OTHER_LESSON_FOLDERS.filter((dir) => existsSync(join(root, dir)));
  const dirs = [...defaults.lessons.dirs.filter((dir) => existsSync(join(root, dir))), ...otherFolders];
  const { lessons } = new Catalog(findSources(root, { ...defaults.lessons, dirs, shipped: false }).sources);
  const check = Object.entries(CHECKS).find(([name]) => existsSync(join(root, name)))?.[1] ?? './check.sh';

  const file = join(root, 'kickmux.yaml');
  const lessonLine = otherFolders.length > 0 ? [`lessons: { dirs: ${flowList(dirs)} }`] : [];
  writeFileSync(file, [...agentLines(clis, skills, check), ...lessonLine, ...OPTIONAL_LINES, ''].join('\n'), {
    flag: 'wx',
  });
  const programs = clis.map(({ title }) => title).join(', ') || `no agent CLI (${Object.keys(KNOWN_CLIS).join(', ')})`;
  return [
    `Found ${programs}, ${plural(skills.length, 'skill')} and ${plural(lessons.length, 'lesson')}.`,
    `Wrote ${file}.${outer ? ` This folder is now a project of its own, apart from ${outer}.` : ''}`,
    'Next: give the agent its task there, run `kickmux doctor`, and start with `kickmux`.',
  ];
}

const OPTIONAL_LINES = [
  '',
  '# tabs:                        # helpers that an agent puts hard questions to',
  '#   gpt: { openai: { model: gpt-5 } }',
  '# tasks:                       # a backlog: an agent for each task, and checked work on kickmux/landed',
  '#   file: BACKLOG.md',
  '#   check: npm test',
  '#   worker: { command: claude --permission-mode acceptEdits }',
  '# notify: { command: ./page-me.sh }   # runs when an agent needs you or is done',
];

function agentLines(clis: NamedCli[], skills: string[], check: string): string[] {
  const [first = knownClis()[0] as NamedCli, ...others] = clis;
  const setting = (line: string, comment: string): string => `    # ${line.padEnd(32)} # ${comment}`;
  const offered = skills.length > 0 ? skills.slice(0, LISTED_SKILLS) : ['my-skill'];
  return [
    `# yaml-language-server: $schema=${EXCHANGE}/${SCHEMA_FILE}`,
    '# Only command: is required. After an edit, run `kickmux reload`.',
    'agents:',
    `  ${first.program}:`,
    `    command: ${first.command}`,
    setting('prompt: Make the tests pass.', 'the task'),
    setting('automode: true', 'keep it working with nobody watching'),
    setting(`done: { check: ${check} }`, 'must exit 0 for the work to count as done'),
    setting(`skills: ${flowList(offered)}`, 'sent in full at each start, and as digests later'),
    setting('budget: { time: 12h }', 'then it stops, through a handoff'),
    ...others.flatMap(({ program, command }) => [`  # ${program}:`, `  #   command: ${command}`]),
  ];
}

function flowList(items: string[]): string {
  return `[${items.map((item) => (/^[a-z.][\w./-]*$/i.test(item) ? item : JSON.stringify(item))).join(', ')}]`;
}
