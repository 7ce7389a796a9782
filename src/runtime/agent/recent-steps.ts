import type { Activity } from '../../clis/session.ts';

const MAX_ENTRY_CHARACTERS = 64 * 1024;
const MAX_CHARACTERS = 1024 * 1024;

type Entry = Extract<Activity, { text: string }>;

/** The latest things that happened in one context, within a fixed size. */
export class RecentSteps {
  private readonly entries: Entry[] = [];
  private characters = 0;
  isComplete: boolean;

  /** `isComplete` says that it has seen the context from its start and forgotten nothing. */
  constructor(isComplete: boolean) {
    this.isComplete = isComplete;
  }

  add(activity: Entry): void {
    // A copy, because a slice would keep the whole of a huge result alive.
    const text =
      activity.text.length > MAX_ENTRY_CHARACTERS
        ? Buffer.from(activity.text.slice(-MAX_ENTRY_CHARACTERS)).toString()
        : activity.text;
    this.entries.push({ ...activity, text });
    this.characters += text.length + 1;
    this.isComplete &&= this.characters <= MAX_CHARACTERS;
    while (this.characters > MAX_CHARACTERS) this.characters -= (this.entries.shift()?.text.length ?? 0) + 1;
  }

  /** The last steps, each cut short, for a handoff that kickmux has to write itself. */
  lastSteps(count: number, characters: number, redact: (text: string) => string): string[] {
    return this.entries
      .slice(-count)
      .map(
        (entry) =>
          `[${'tool' in entry ? `${entry.type} ${entry.tool}` : entry.type}] ${redact(entry.text).slice(-characters)}`,
      );
  }

  /** The commands that ran and what they printed. */
  toolUse(): string[] {
    return this.entries.filter((entry) => 'tool' in entry).map(({ text }) => text);
  }
}
