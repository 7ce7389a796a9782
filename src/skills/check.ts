import { fieldsOf, readFailure } from '../common/frontmatter.ts';
import { flag, foldKey } from '../config/values.ts';
import { isTacticsHeading, parseSkill, readSkillText, type SkillDocument, TACTICS_HEADING } from './document.ts';
import { skillNameOf } from './folders.ts';
import { foldText } from './words.ts';

/** From the Agent Skills specification. */
const MAX_DESCRIPTION_LENGTH = 1024;

export interface SkillProblem {
  /** Counted from 1. */
  line: number;
  severity: 'error' | 'warning';
  message: string;
}

const error = (line: number, message: string): SkillProblem => ({ line, severity: 'error', message });
const warning = (line: number, message: string): SkillProblem => ({ line, severity: 'warning', message });

/** Where a skill file departs from the format: frontmatter, a hand-written body, and the tactics last. */
export function checkSkill(path: string): SkillProblem[] {
  let text: string;
  try {
    text = readSkillText(path);
  } catch (failure) {
    return [error(1, readFailure(failure, path))];
  }
  const document = parseSkill(text);
  return [
    ...frontmatterProblems(document, skillNameOf(path)),
    ...bodyProblems(document),
    ...sectionProblems(document),
    ...tacticProblems(document),
  ].sort((a, b) => a.line - b.line);
}

function* frontmatterProblems({ frontmatter, lines }: SkillDocument, name: string): Generator<SkillProblem> {
  const { data, bodyLine, loose } = frontmatter;
  if (frontmatter.error) return yield error(frontmatter.error.line, frontmatter.error.message);
  if (bodyLine === 1) return yield error(1, 'no frontmatter; open the file with ---, a description: line and ---');
  if (loose) yield warning(loose.line, `${loose.message}; kickmux reads it, but other tools may skip the skill`);

  const keys = lines.slice(0, bodyLine - 1).map((line) => foldKey(line.split(':', 1)[0] ?? ''));
  const lineOf = (key: string): number => Math.max(0, keys.indexOf(foldKey(key))) + 1;
  const fields = fieldsOf(data);

  const description = fields.get('description');
  if (typeof description !== 'string' || !description.trim())
    yield error(lineOf('description'), 'description: must say, as text, what the skill is for and when to use it');
  else if (description.length > MAX_DESCRIPTION_LENGTH)
    yield warning(lineOf('description'), `description: is over ${MAX_DESCRIPTION_LENGTH} characters`);
  if (fields.has('name') && fields.get('name') !== name && fields.get('name') !== Number(name))
    yield warning(lineOf('name'), `name: differs from "${name}", the name that kickmux takes from the path`);

  const switches: (boolean | undefined)[] = [];
  for (const key of ['user-invocable', 'disable-model-invocation']) {
    const written = fields.get(foldKey(key));
    const value = flag.safeParse(written === 0 || written === 1 ? Boolean(written) : written).data;
    if (written !== undefined && value === undefined) yield error(lineOf(key), `${key}: must be true or false`);
    switches.push(written === undefined ? undefined : Boolean(value));
  }
  const [byUser, notByModel] = switches;
  if (byUser === false && notByModel)
    yield error(lineOf('user-invocable'), 'neither the user nor the model may invoke this skill');
  if (byUser === undefined && notByModel === undefined)
    yield warning(1, 'does not say who may invoke it; add user-invocable: true or false');
}

function* bodyProblems({ blocks, body, frontmatter, lines }: SkillDocument): Generator<SkillProblem> {
  if (body.every(({ kind }) => kind === 'heading' || kind === 'html'))
    yield error(Math.min(frontmatter.bodyLine, lines.length), 'has no hand-written body');
  const last = blocks.at(-1);
  if (last && 'closed' in last && !last.closed && !last.parent && !last.quoted)
    yield error(last.line + 1, 'this code fence or comment is never closed, and hides all that follows');
}

function* sectionProblems({ section, headings, lines }: SkillDocument): Generator<SkillProblem> {
  if (!section)
    return yield warning(lines.length, `no "${TACTICS_HEADING}" section; the first learned tactic will add it`);
  if (lines[section.start]?.trim() !== TACTICS_HEADING)
    yield warning(section.start + 1, `write this heading as "${TACTICS_HEADING}"`);
  for (const heading of headings) {
    if (heading.line === section.end)
      yield error(heading.line + 1, `"${heading.text}" follows the learned tactics, which must be the last section`);
    if (heading.line < section.start && isTacticsHeading(heading))
      yield error(
        heading.line + 1,
        `there is another learned tactics section on line ${section.start + 1}; merge them`,
      );
  }
}

function* tacticProblems({ tactics }: SkillDocument): Generator<SkillProblem> {
  const firstLines = new Map<string, number>();
  for (const { title, date, text, start } of tactics) {
    const line = start + 1;
    if (!date) yield warning(line, 'a tactic is headed "### [YYYY-MM-DD] title"');
    for (const label of ['Why', 'How to apply'])
      if (!text.toLowerCase().includes(`**${label.toLowerCase()}`)) yield warning(line, `has no **${label}:** line`);
    const first = firstLines.get(foldText(title));
    if (first) yield warning(line, `repeats the title on line ${first}`);
    else firstLines.set(foldText(title), line);
  }
}
