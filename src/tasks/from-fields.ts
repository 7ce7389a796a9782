import { fieldsOf } from '../common/frontmatter.ts';
import { priorityNamed, stateNamed, type WrittenState, type WrittenTask } from './task.ts';

// A task as a set of fields, which is how JSON files and frontmatter hold one.

type Fields = Map<string, unknown>;

const ID = ['id', 'key', 'taskid', 'storyid'];
const TITLE = ['title', 'name', 'summary', 'task', 'story', 'description'];
const FINISHED = ['passes', 'passed', 'complete', 'completed', 'done'];
const NEEDS = ['dependson', 'dependencies', 'depends', 'blockedby', 'needs', 'deps'];
const BOOKKEEPING =
  /^(?:status|state|priority|ordinal|lastrun|assignee|(?:created|updated|closed|completed)(?:at|date|by))$/;

const isScalar = (value: unknown): boolean =>
  (typeof value === 'string' && value.trim() !== '') || typeof value === 'number';

function first(fields: Fields, names: string[]): string | undefined {
  const value = names.map((name) => fields.get(name)).find(isScalar);
  return value === undefined ? undefined : String(value).trim();
}

/** `title` is empty if the fields give none. */
export function taskFromFields(written: unknown, place: string): Omit<WrittenTask, 'text'> {
  const fields = fieldsOf(written);
  return {
    id: first(fields, ID),
    title: first(fields, TITLE)?.split('\n', 1)[0] ?? '',
    state: stateOf(fields),
    needs: NEEDS.flatMap((name) => idsIn(fields.get(name))),
    priority: priorityNamed(fields.get('priority')),
    place,
  };
}

function stateOf(fields: Fields): WrittenState {
  if (FINISHED.some((name) => /^(?:true|yes)$/i.test(String(fields.get(name))))) return 'done';
  return stateNamed(first(fields, ['status', 'state']) ?? '');
}

function idsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(idsIn);
  if (isScalar(value))
    return String(value)
      .split(',')
      .map((id) => id.trim())
      .filter((id) => !/^(?:none|n\/a|-|)$/i.test(id));
  // beads writes each edge as an object, and only one kind of edge means "wait for".
  const edge = fieldsOf(value);
  const id = first(edge, ['dependsonid', 'id']);
  return id && (edge.get('type') ?? 'blocks') === 'blocks' ? [id] : [];
}

const MAX_DEPTH = 6;

/** Whatever else the task says, as an outline. Every variant of prd.json has fields of its own. */
export function outlineOf(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  if (depth > MAX_DEPTH) return '…';
  const indented = (text: string): string => text.replaceAll('\n', '\n  ');
  if (Array.isArray(value)) return value.map((item) => `- ${indented(outlineOf(item, depth + 1))}`).join('\n');
  return Object.entries(value)
    .flatMap(([name, field]) => {
      const folded = name.toLowerCase().replace(/[-_ ]/g, '');
      const text = outlineOf(field, depth + 1);
      if (!text || BOOKKEEPING.test(folded) || FINISHED.includes(folded)) return [];
      return typeof field === 'object' ? `${name}:\n  ${indented(text)}` : `${name}: ${text}`;
    })
    .join('\n');
}
