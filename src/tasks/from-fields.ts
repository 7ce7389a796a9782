import { priorityNamed, stateNamed, type WrittenState, type WrittenTask } from './task.ts';

// A task as a set of fields, which is how JSON files and frontmatter hold one.

type Fields = Map<string, unknown>;

const ID = ['id', 'key', 'taskid', 'storyid'];
const TITLE = ['title', 'name', 'summary', 'task', 'story', 'description'];
const FINISHED = ['passes', 'passed', 'complete', 'completed', 'done'];
export const NEEDS: string[] = ['dependson', 'dependencies', 'depends', 'blockedby', 'needs', 'deps'];
const BOOKKEEPING =
  /^(?:status|state|priority|ordinal|lastrun|assignee|(?:created|updated|closed|completed)(?:at|date|by))$/;

const foldedNames = new Map<string, string>();
const fold = (name: string): string =>
  foldedNames.get(name) ?? foldedNames.getOrInsert(name, name.toLowerCase().replace(/[-_ ]/g, ''));

/** `dependsOn` and `depends_on` are one field. Thousands of tasks have the same few, so each name is folded once. */
export function fieldsOf(written: unknown): Fields {
  const fields: Fields = new Map();
  if (typeof written === 'object') for (const name in written) fields.set(fold(name), Reflect.get(written, name));
  return fields;
}

const isScalar = (value: unknown): boolean =>
  (typeof value === 'string' && value.trim() !== '') || typeof value === 'number';

function first(fields: Fields, names: string[]): string | undefined {
  const name = names.find((each) => isScalar(fields.get(each)));
  return name && String(fields.get(name)).trim();
}

/** `title` is empty if the fields give none. */
export function taskFromFields(written: unknown, place: string): WrittenTask {
  const fields = fieldsOf(written);
  return {
    id: first(fields, ID),
    title: first(fields, TITLE)?.split('\n', 1)[0] ?? '',
    text: () => outlineOf(written),
    state: stateOf(fields),
    needs: NEEDS.filter((name) => fields.has(name)).flatMap((name) => idsIn(fields.get(name))),
    parent: parentOf(fields),
    priority: priorityNamed(fields.get('priority')),
    place,
  };
}

function stateOf(fields: Fields): WrittenState {
  if (FINISHED.some((name) => fields.get(name) && /^(?:true|yes)$/i.test(String(fields.get(name))))) return 'done';
  return stateNamed(first(fields, ['status', 'state']) ?? '');
}

function parentOf(fields: Fields): string | undefined {
  const edges = fields.get('dependencies');
  const edge = Array.isArray(edges) && edges.find((each) => each?.type === 'parent-child');
  return edge ? first(fieldsOf(edge), ['dependsonid']) : first(fields, ['parenttaskid']);
}

function idsIn(value: unknown): string[] {
  if (typeof value === 'string' && /^\w[\w.-]*\d$/.test(value)) return [value];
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
function outlineOf(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  if (depth > MAX_DEPTH) return '…';
  const indented = (text: string): string => text.replaceAll('\n', '\n  ');
  if (Array.isArray(value)) return value.map((item) => `- ${indented(outlineOf(item, depth + 1))}`).join('\n');
  return Object.entries(value)
    .flatMap(([name, field]) => {
      const folded = fold(name);
      const text = outlineOf(field, depth + 1);
      if (!text || BOOKKEEPING.test(folded) || FINISHED.includes(folded)) return [];
      return typeof field === 'object' ? `${name}:\n  ${indented(text)}` : `${name}: ${text}`;
    })
    .join('\n');
}
