import { join } from 'node:path';
import { HOUR } from '../common/duration.ts';
import { UserError } from '../common/errors.ts';
import { randomId } from '../common/ids.ts';
import { firstLine, plainText } from '../common/text.ts';
import { CAPS } from './caps.ts';
import type { Catalog } from './catalog.ts';
import { checkLesson } from './check.ts';
import { type Draft, readDrafts, removeDraft, saveDraft } from './draft-store.ts';
import { nearDuplicates } from './duplicates.ts';
import { isSkillFile, isSkipped } from './files.ts';
import { type Lesson, ruleOf, titleOf } from './lesson.ts';
import { Matcher } from './matcher.ts';
import { parseLesson } from './read-lesson.ts';
import { excerptOf, replaySample } from './replay.ts';
import { writeNew } from './scaffold.ts';
import { firesNearlyAlways } from './stats.ts';

const DRAFTS_A_NIGHT = 5;
const NIGHT = 12 * HOUR;
/** A draft's keyword may fire in less than this share of past conversations. */
const BROAD_SHARE = 0.5;

export interface Proposal {
  /** Default: from its title. */
  name?: string;
  text: string;
  agent: string | null;
  /** What the check printed when it failed, and when it passed. */
  failure: string;
  success?: string;
  /** Names an agent's failure. Each gives at most one draft, which is unproven until there is a `success`. */
  occasion?: string;
}

function nightIsFull(root: string, now: number): boolean {
  return readDrafts(root).filter(({ at }) => at > now - NIGHT).length >= DRAFTS_A_NIGHT;
}

/** Keeps a proposal as a draft if it passes every filter. Otherwise it throws, and names the filter. */
export async function proposeLesson(root: string, catalog: Catalog, proposal: Proposal, now: number): Promise<Draft> {
  // The person must see all that a model would.
  const text = `${plainText(proposal.text)
    .replace(/\p{Cf}/gu, '')
    .trim()}\n`;
  const lesson = asLesson(root, text, proposal.name);
  refuse('validator', validatorFault(catalog, lesson));
  const inFailure = keywordsIn(proposal.failure, lesson);
  const absent = lesson.keywords.find((keyword) => !inFailure.includes(keyword));
  refuse(
    'evidence',
    absent && `"${firstLine(absent)}" is not in what the failing check printed; copy a phrase from that`,
  );
  refuseIfInSuccess(lesson, proposal.success ?? '');
  const past = await replaySample(root, [lesson]);
  for (const { trigger, sessions } of past.lessons.flatMap(({ triggers }) => triggers))
    if (firesNearlyAlways(sessions, past.sessions, BROAD_SHARE))
      refuse(
        'replay',
        `${firstLine(trigger)} is too broad: it fires in ${sessions} of ${past.sessions} past conversations`,
      );

  // Nothing is awaited from here on, so two proposals cannot both take the last place.
  for (const draft of readDrafts(root))
    if (draft.state === 'unproven' && draft.at < now - NIGHT) removeDraft(root, draft);
  const drafts = readDrafts(root).map((draft) => asLesson(root, draft.text, draft.name));
  const twin = nearDuplicates([...catalog.lessons, ...drafts, lesson]).find((pair) => pair.lesson === lesson);
  refuse('duplicate', twin && `"${titleOf(twin.of)}" has almost the same ${twin.part}`);
  const { occasion } = proposal;
  if (occasion && readDrafts(root).some((draft) => draft.occasion === occasion))
    refuse('cap', 'this failure already has its draft');
  if (nightIsFull(root, now))
    refuse('cap', `${DRAFTS_A_NIGHT} drafts have been written tonight, which is the most; do not try again`);
  const replayed =
    past.sessions > 0 ? `\nFires in ${past.lessons[0]?.sessions} of the latest ${past.sessions} conversations.` : '';
  const evidence = `The check printed: ${excerptOf({ text: proposal.failure }, lesson)}${replayed}`;
  const draft: Draft = {
    id: randomId(3),
    name: lesson.name,
    title: titleOf(lesson),
    text,
    agent: proposal.agent,
    at: now,
    occasion,
    evidence,
    state: occasion && proposal.success === undefined ? 'unproven' : 'waiting',
  };
  saveDraft(root, draft);
  return draft;
}

/** Takes the unproven draft of a failure, if there is one, through the last filters. With no `success`, the check failed. */
export function proveDraft(root: string, occasion: string, success: string | undefined): Draft | undefined {
  const unproven = readDrafts(root).find((each) => each.occasion === occasion && each.state === 'unproven');
  if (!unproven) return undefined;
  removeDraft(root, unproven);
  refuse('evidence', success === undefined ? 'the check has failed again' : undefined);
  refuseIfInSuccess(asLesson(root, unproven.text, unproven.name), success ?? '');
  const draft: Draft = { ...unproven, state: 'waiting' };
  saveDraft(root, draft);
  return draft;
}

function refuseIfInSuccess(lesson: Lesson, success: string): void {
  const [keyword] = keywordsIn(success, lesson);
  refuse('replay', keyword && `the check also prints "${firstLine(keyword)}" when it passes`);
}

function keywordsIn(output: string, lesson: Lesson): string[] {
  const [match] = new Matcher([lesson]).match({ text: output, origin: 'output' });
  return lesson.keywords.filter((keyword) => match?.matched.includes(`keyword:${keyword}`));
}

/** Writes a draft among the project's lessons, under a name that hides no other lesson, and returns its path. */
export function acceptDraft(root: string, catalog: Catalog, draft: Draft): string {
  const source = catalog.sources.find(({ kind }) => kind === 'project');
  if (!source) throw new UserError('lessons.dirs is empty, so there is nowhere to write');
  const name = fileNameOf(draft.name);
  const isTaken = catalog.lessons.some((lesson) => lesson.name.toLowerCase() === name);
  const path = join(source.folder, 'learned', `${isTaken ? `${name}-${draft.id}` : name}.md`);
  writeNew(path, draft.text);
  saveDraft(root, { ...draft, state: 'accepted' });
  return path;
}

function asLesson(root: string, text: string, given: string | undefined): Lesson {
  const folder = join(root, 'lessons');
  const unnamed: Lesson = {
    ...parseLesson(text),
    id: '',
    name: '',
    path: '',
    realPath: '',
    source: { folder, base: root, kind: 'project' },
  };
  const name = fileNameOf(given ?? titleOf(unnamed));
  const path = join(folder, 'learned', `${name}.md`);
  return { ...unnamed, name, id: `learned/${name}`, path, realPath: path };
}

function fileNameOf(words: string): string {
  const name =
    (words.split('/').at(-1) ?? '')
      .toLowerCase()
      .replace(/\.md$/, '')
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.slice(0, 8)
      .join('-')
      .slice(0, 60) ?? 'draft';
  return isSkipped(`${name}.md`) || isSkillFile(`${name}.md`) ? `about-${name}` : name;
}

function validatorFault(catalog: Catalog, lesson: Lesson): string | undefined {
  if (Buffer.byteLength(lesson.text) > CAPS.eventBytes) return `it is over ${CAPS.eventBytes} bytes`;
  if (!lesson.error && lesson.status !== 'active')
    return 'leave out status:, since no draft reaches an agent before it is accepted';
  // Under a name that no companion has, since a draft comes alone.
  const [finding] = checkLesson(catalog, { ...lesson, name: '' });
  if (finding) return finding.message;
  if (!ruleOf(lesson)) return 'it has no Rule';
  if (lesson.patterns.length + lesson.tools.length > 0 || lesson.skillName)
    return 'a draft is triggered by keywords alone';
  if (lesson.origins.length > 0 && !lesson.origins.includes('output'))
    return 'match.in must have output, which is where the failure was';
  return undefined;
}

function refuse(filter: 'validator' | 'evidence' | 'replay' | 'duplicate' | 'cap', fault: string | undefined): void {
  if (fault) throw new UserError(`refused by the ${filter} filter: ${fault}`);
}
