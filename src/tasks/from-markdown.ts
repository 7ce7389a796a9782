import { type Block, type Heading, headingsOf, type Item, readMarkdown } from '../common/markdown.ts';
import { dependenciesIn, KnownIds, mayNameDependencies, splitId } from './references.ts';
import { stateStatedIn, type WrittenState, type WrittenTask } from './task.ts';

const TASK_HEADING =
  /^[^\p{L}\p{N}]*(?:\[[ xX]\]\s*)?(?:task|iteration|story|ticket)[\s#]+([\w.-]*\d[\w.-]*?)[*_]*(?:\s*[:.)–—]|\s+-|\s|$)[*_]*\s*(.*)$/iu;
const UNNUMBERED_HEADING = /^(?:\[[ xX]\]\s+|[^\p{L}\p{N}]*Task(?: ([A-Z]))?[*_]*:[*_]*\s+)(.+)$/u;
/** Such headings are mostly sections of a checklist, so they are tasks only in a file that has no others. */
const STEP_HEADING = /^[^\p{L}\p{N}]*(?:step|phase|milestone)\s+(\d[\w.]*?)[*_]*(?:\s*[:.)–—]|\s+-)[*_]*\s+(.+)$/iu;
const ANNOUNCES_TASKS = /\b(?:tasks|steps|to-?dos?|backlog|task (?:list|breakdown))[^\p{L}]*$/iu;
/** `-[ ]`, `- [ x]`, a box with no bullet, and the `- [ ]*` of an optional task. */
const LOOSE_BOX = /^([ \t]*)(?:[-*+](?=\[)|(?=\[)|[-*+] (?=\[(?: [xX ]|[xX] |.\]\*)))\[ *([xX]?) *\]\*?(?= )/gm;
/** Boxes under such a heading or label say when work is finished. They are not work. */
const CRITERIA =
  /^[^\p{L}]*(?:(?:success|acceptance|exit|completion|done) criteria(?: checklist)?|definition of done|validation checklist|legend)(?: *\([^)]*\))?[^\p{L}]*$/iu;
const PHASE = /^[^\p{L}]*phase\b/iu;
const LEADING_TAGS = /^(?:\[(?:P\d?|US[^\]]*)\]\s+)+/;
const DONE_SIGN = /✅|✔|\[x\]|[([](?:done|completed?)[)\]]|[-–—:]\s*\**(?:DONE|COMPLETED?)\**$/i;

interface Source {
  name: string;
  lines: string[];
  blocks: Block[];
}

/** A plan with a heading for each task, or else a checklist. */
export function tasksInMarkdown(text: string, name: string): WrittenTask[] {
  const source = { name, lines: text.split('\n'), blocks: readMarkdown(text.replace(LOOSE_BOX, '$1- [$2]')) };
  const plan = planTasks(source, taskHeading);
  const tasks = plan.length > 0 ? plan : checklistTasks(source);
  if (tasks.length > 0) return tasks;
  const steps = planTasks(source, stepHeading);
  return steps.length > 0 ? steps : planTasks(source, numberedHeading(source.blocks));
}

/** The headings that `heading` stands under, and then itself. `earlier` is the same for the heading before it. */
function trailTo(heading: Heading, earlier: Heading[]): Heading[] {
  return [...earlier.filter(({ depth }) => depth < heading.depth), heading];
}

function isBox(block: Block): block is Item {
  return block.kind === 'item' && block.box !== undefined && /^[ xX✓✔~/>.!?-]$/.test(block.box) && !block.quoted;
}

function boxState({ box, text }: Item): WrittenState {
  if (/[xX✓✔]/.test(box ?? '')) return 'done';
  return box === '-' || /^~~[^~]+~~(?:$|\s*[-–—(:])/.test(text) ? 'skipped' : 'open';
}

function titleOf(text: string): string {
  if (!/^[[*~]|\n/.test(text)) return text.trim();
  return text
    .replace(LEADING_TAGS, '')
    .replace(/\s*\n\s*/g, ' ')
    .replace(/^(\*\*|~~)([^*~]+)\1/, '$2')
    .trim();
}

function addNamedNeeds(tasks: WrittenTask[], textOf: (task: WrittenTask, place: number) => string): void {
  let known: KnownIds | undefined;
  tasks.forEach((task, place) => {
    const text = textOf(task, place);
    if (!mayNameDependencies(text)) return;
    known ??= new KnownIds(tasks.flatMap(({ id }) => id ?? []));
    task.needs = dependenciesIn(text, known).filter((id) => id !== task.id);
  });
}

/** Each group follows the one before it, and the last that still has work: a ticked task waits for nothing. */
function putInSequence(groups: WrittenTask[][]): void {
  const places = new Map(groups.flatMap((group, place) => group.map(({ id }) => [id, place])));
  let previous: WrittenTask[] = [];
  let unfinished: WrittenTask[] = [];
  for (const [place, group] of groups.entries()) {
    const follows = previous === unfinished ? previous : [...unfinished, ...previous];
    for (const task of group) task.follows = follows;
    // A task that says it waits for a later one has stepped out of the line.
    const inLine = group.filter(({ needs }) => needs.every((id) => (places.get(id) ?? 0) <= place));
    if (inLine.length === 0) continue;
    previous = inLine;
    if (inLine.some(({ state }) => state === 'open')) unfinished = inLine;
  }
}

type Naming = { id: string | undefined; title: string } | undefined;

function planTasks({ name, lines, blocks }: Source, naming: (heading: Heading) => Naming): WrittenTask[] {
  const headings = headingsOf(blocks);
  const boxes = headings.some(naming) ? blocks.filter(isBox) : [];
  const tasks: WrittenTask[] = [];
  let boxesWithIds = 0;
  let covered = 0;
  let nextBox = 0;
  for (const [index, heading] of headings.entries()) {
    const named = heading.line >= covered && naming(heading);
    if (!named) continue;
    let after = index + 1;
    while ((headings[after]?.depth ?? 0) > heading.depth) after++;
    // A title such as "# Story 12: Login" is not a task, if there are tasks under it.
    if (
      headings.slice(index + 1, after).some(({ text }) => TASK_HEADING.test(text)) &&
      (heading.depth === 1 || !named.id)
    )
      continue;
    covered = headings[after]?.line ?? lines.length;
    const steps: Item[] = [];
    for (let box = boxes[nextBox]; box && box.line < covered; box = boxes[++nextBox])
      if (box.line > heading.line) steps.push(box);
    boxesWithIds += steps.filter(({ text }) => /^T\d/.test(splitId(text)[0] ?? '')).length;
    const text = lines.slice(heading.line, covered).join('\n').trim();
    const title = titleOf(named.title.replace(DONE_SIGN, '')) || heading.text;
    const place = `${name}:${heading.line + 1}`;
    tasks.push({ id: named.id, title, text: () => text, state: planState(heading, text, steps), needs: [], place });
  }
  // spec-kit groups its tasks under stories, and one stray heading does not turn a long checklist into a plan.
  if (boxesWithIds > 0 || (tasks.length === 1 && !headings.some(({ text }) => /^task\s+\S*\d/i.test(text)))) return [];
  addNamedNeeds(tasks, ({ text }) => text());
  const saysItsOrder = tasks.some(({ text }) => /^[-* \t]*(?:depends on|dependencies|blocked by)\**:/im.test(text()));
  if (!saysItsOrder && tasks.every(({ needs }) => needs.length === 0)) putInSequence(tasks.map((task) => [task]));
  return tasks;
}

function taskHeading({ text }: Heading): Naming {
  const [, number, title = ''] = TASK_HEADING.exec(text) ?? [];
  if (number) return { id: number, title };
  // "## 1. Setup" is a section, but "### US-001: Log in" is a task.
  const [id, rest] = splitId(text.replace(/^\[[ xX]\]\s*/, ''));
  if (id && /^(?:T\d|[A-Z]+-\d)/i.test(id)) return { id, title: rest };
  const [, letter, unnumbered] = UNNUMBERED_HEADING.exec(text) ?? [];
  return unnumbered ? { id: letter ?? id, title: id ? rest : unnumbered } : undefined;
}

function stepHeading({ text }: Heading): Naming {
  const [, id, title] = STEP_HEADING.exec(text) ?? [];
  return title ? { id, title } : undefined;
}

/** A bare number makes a task of a heading only right under one that announces tasks. */
function numberedHeading(blocks: Block[]): (heading: Heading) => Naming {
  const announced = new Set<Heading>();
  let above: Heading[] = [];
  for (const heading of headingsOf(blocks)) {
    above = trailTo(heading, above);
    if (ANNOUNCES_TASKS.test(above.at(-2)?.text ?? '')) announced.add(heading);
  }
  return (heading) => {
    const [, id, title] = (announced.has(heading) && /^(\d+(?:\.\d+)*)[.):]?\s+(.+)$/.exec(heading.text)) || [];
    return title ? { id, title } : undefined;
  };
}

function planState(heading: Heading, text: string, steps: Item[]): WrittenState {
  if (DONE_SIGN.test(heading.text)) return 'done';
  if (/^~~.*~~$/.test(heading.text)) return 'skipped';
  return (
    stateStatedIn(text) ?? (steps.length > 0 && steps.every((step) => boxState(step) !== 'open') ? 'done' : 'open')
  );
}

interface Entry {
  task: WrittenTask;
  item: Item;
  phase: Heading | undefined;
  section: Heading | undefined;
}

function checklistTasks({ name, lines, blocks }: Source): WrittenTask[] {
  const entries = new Map<Item, Entry>();
  let above: Heading[] = [];
  let underCriteria = false;
  let phase: Heading | undefined;
  let criteriaEnd: number | undefined;
  for (const block of blocks) {
    // A label's list ends at the first gap in it.
    if (!block.parent) {
      const isLabel = block.kind === 'paragraph' && CRITERIA.test(block.text);
      const goesOn = isBox(block) && block.line <= (criteriaEnd ?? -1) && !splitId(block.text)[0];
      criteriaEnd = isLabel ? block.end + 1 : goesOn ? block.end : undefined;
    }
    if (block.kind === 'heading' && !block.parent && !block.quoted) {
      above = trailTo(block, above);
      underCriteria = above.some(({ text }) => CRITERIA.test(text));
      phase = above.findLast(({ text }) => PHASE.test(text));
    }
    if (underCriteria || criteriaEnd !== undefined || !isBox(block) || !block.text) continue;
    const [id, rest] = splitId(block.text);
    const state = boxState(block);
    let holder = block.parent;
    while (holder && !entries.has(holder)) holder = holder.parent;
    const outer = holder && entries.get(holder)?.task;
    // A nested box is a step of its task, unless it is numbered like one, or the task was ticked without it.
    if (
      outer &&
      !(id && outer.id && /\D/.test(id) && id[0] === outer.id[0]) &&
      !(outer.state === 'done' && state === 'open')
    )
      continue;
    const headings = above;
    const text = (): string => textOfItem(block, headings, lines);
    const task = { id, title: titleOf(rest), text, state, needs: [], place: `${name}:${block.line + 1}` };
    entries.set(block, { task, item: block, phase, section: above.at(-1) });
  }
  return ordered([...entries.values()], lines);
}

function textOfItem({ line, end, parent }: Item, above: Heading[], lines: string[]): string {
  const own = lines.slice(line, end).join('\n');
  const context = [...above, ...(parent ? [parent] : [])].map(({ text }) => text).join(' > ');
  return context ? `${own}\n\nIt stands under: ${context}` : own;
}

function ordered(entries: Entry[], lines: string[]): WrittenTask[] {
  const tasks = entries.map(({ task }) => task);
  // A task's own words end where the first task inside it begins.
  addNamedNeeds(tasks, (_, place) => {
    const { line, end, text } = (entries[place] as Entry).item;
    return end === line + 1 ? text : lines.slice(line, Math.min(end, entries[place + 1]?.item.line ?? end)).join('\n');
  });

  const isParallel = ({ item }: Entry): boolean => /(?:^|\s)\[P\]\s/.test(item.text);
  const marksParallel = entries.some(isParallel);
  if (marksParallel || entries.some(({ task, phase }) => phase && /^T\d/.test(task.id ?? ''))) {
    const groups: WrittenTask[][] = [];
    for (const [index, entry] of entries.entries()) {
      const last = entries[index - 1];
      const together = marksParallel
        ? last && isParallel(last) && isParallel(entry) && last.section === entry.section
        : last && last.phase === entry.phase;
      if (together) groups.at(-1)?.push(entry.task);
      else groups.push([entry.task]);
    }
    putInSequence(groups);
  } else if (entries.some(({ item }) => item.parent)) {
    const byItem = new Map(entries.map(({ item, task }) => [item, task]));
    for (const { item, task } of entries) {
      const outer = item.parent && byItem.get(item.parent);
      if (outer?.state !== 'open') continue;
      outer.follows = [...(outer.follows ?? []), task];
      task.needs.push(...outer.needs);
    }
  }
  return tasks;
}
