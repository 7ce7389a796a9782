import { hash } from 'node:crypto';
import { foldId, type Task, type WrittenState, type WrittenTask } from './task.ts';

const digest = (text: string): string => hash('sha1', text, 'hex');

export const MADE_UP_ID: RegExp = /^[a-z\d][a-z\d-]{0,23}-[\da-f]{8}$/;

/** A task with no id is named after its title, so that it keeps its id when lines are added above it. */
export function idFromTitle(title: string): string {
  const opening = /[a-z\d]+(?:[^a-z\d]+[a-z\d]+){0,2}/.exec(title.slice(0, 80).toLowerCase())?.[0] ?? 'task';
  return `${opening
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 24)
    .replace(/-$/, '')}-${digest(title).slice(0, 8)}`;
}

export interface Naming {
  file: string;
  /** As written or made up. `id` differs from it where it is repeated. */
  given: string;
  id: string;
  title: string;
  /** How many tasks before it have the same id and title. */
  twins: number;
}

/** Its key and name are worked out when they are asked for, which listing a long backlog seldom does. */
export class NamedTask implements Task {
  readonly id: string;
  readonly title: string;
  readonly text: () => string;
  readonly state: WrittenState;
  readonly priority: number;
  needs: string[] = [];
  readonly #naming: Naming;
  #key: string | undefined;

  constructor({ text, state, priority = Number.MAX_SAFE_INTEGER }: WrittenTask, naming: Naming) {
    this.id = naming.id;
    this.title = naming.title;
    this.text = text;
    this.state = state;
    this.priority = priority;
    this.#naming = naming;
  }

  /** Two tasks that share an id differ in their titles, and so keep their keys when the other is deleted. */
  get key(): string {
    const { file, given, title, twins } = this.#naming;
    this.#key ??= digest(`${file}\0${foldId(given)}\0${title}\0${twins}`).slice(0, 12);
    return this.#key;
  }

  get name(): string {
    if (MADE_UP_ID.test(this.id)) return this.id;
    const stem = this.id.replace(/\W+/g, '-').slice(0, 24).replace(/^-|-$/g, '');
    // Where the stem is not the whole id, only the key tells two tasks apart.
    return `${stem || 'task'}-${this.key.slice(0, stem.length === this.id.length ? 4 : 8)}`;
  }
}
