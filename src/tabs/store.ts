import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { type Format, readState, writeState } from '../store/state-file.ts';
import type { Exchange } from './backend.ts';

const MAX_EXCHANGES = 10;
const MAX_CONVERSATION_LENGTH = 100_000;

export interface Question {
  id: string;
  agent: string | undefined;
  /** Its first line. The whole text has a file of its own, which keeps the state quick to save. */
  summary: string;
  /** The tabs that may take it. */
  candidates: string[];
  /** `--tab` named its tab, so it goes there even during a rest, and to no other. */
  named?: boolean;
  /** What each tab that failed it said. */
  failures?: Record<string, string>;
  /** What a tab's back end needs to fetch its answer after a restart. */
  tickets?: Record<string, string>;
  /** The tab that has it, and the mark on that tab's processes. */
  taken?: { tab: string; marker: string };
  /** How often a crash has interrupted it. */
  crashes: number;
  /** Set once it is answered or has failed, until the asker's outbox has accepted it. */
  nudge?: string;
}

export function isQueued({ taken, nudge }: Question): boolean {
  return !taken && !nudge;
}

interface TabState {
  busy: boolean;
  since: number;
  /** Failures since its last answer, and the last one's reason. */
  failed?: { times: number; reason: string; restsUntil: number };
}

const STATE: Format<{ questions: Question[]; tabs: [string, TabState][] }> = {
  migrations: [],
  schema: z.object({
    questions: z
      .array(
        z
          .looseObject({
            id: z.string(),
            agent: z.string().optional(),
            summary: z.string().default(''),
            candidates: z.array(z.string()),
            crashes: z.number().default(0),
          })
          .transform((question) => ({ ...question, agent: question.agent })),
      )
      .default([]),
    tabs: z.array(z.tuple([z.string(), z.looseObject({ busy: z.boolean(), since: z.number() })])).default([]),
  }),
};
const QUESTION: Format<{ text: string }> = { migrations: [], schema: z.object({ text: z.string() }) };
const CONVERSATION: Format<{ exchanges: Exchange[] }> = {
  migrations: [],
  schema: z.object({ exchanges: z.array(z.object({ question: z.string(), answer: z.string() })).default([]) }),
};

/** The tabs' part of the server's state folder. */
export class TabStore {
  questions: Question[];
  readonly tabs: Map<string, TabState>;
  private readonly folder: string;
  private readonly tell: (problem: string) => void;

  constructor(stateDir: string, tell: (problem: string) => void) {
    this.tell = tell;
    this.folder = join(stateDir, 'tabs');
    const saved = this.read('state', STATE);
    this.questions = saved?.questions ?? [];
    this.tabs = new Map(saved?.tabs);
  }

  save(): void {
    this.write('state', STATE, { questions: this.questions, tabs: [...this.tabs] });
  }

  /** Throws, and keeps nothing, if the question cannot be saved. */
  add(question: Question, text: string): void {
    this.write(`question.${question.id}`, QUESTION, { text });
    this.questions.push(question);
    try {
      this.save();
    } catch (error) {
      this.questions.pop();
      throw error;
    }
  }

  remove(question: Question): void {
    this.questions = this.questions.filter((other) => other !== question);
    this.save();
    rmSync(this.pathOf(`question.${question.id}`), { force: true });
  }

  textOf({ id }: Question): string {
    const saved = this.read(`question.${id}`, QUESTION);
    if (!saved) throw new Error('the saved question is gone');
    return saved.text;
  }

  conversation(tab: string): Exchange[] {
    return this.read(`conversation.${tab}`, CONVERSATION)?.exchanges ?? [];
  }

  /** Adds to the tab's conversation. The oldest exchanges go, so that cost and context stay bounded. */
  remember(tab: string, exchange: Exchange): void {
    const half = MAX_CONVERSATION_LENGTH / 2;
    const latest = { question: exchange.question.slice(0, half), answer: exchange.answer.slice(0, half) };
    const exchanges = [...this.conversation(tab), latest].slice(-MAX_EXCHANGES);
    const length = (): number =>
      exchanges.reduce((sum, { question, answer }) => sum + question.length + answer.length, 0);
    while (length() > MAX_CONVERSATION_LENGTH) exchanges.shift();
    this.write(`conversation.${tab}`, CONVERSATION, { exchanges });
  }

  private pathOf(name: string): string {
    return join(this.folder, `${name}.json`);
  }

  private write<Value>(name: string, format: Format<Value>, value: Value): void {
    writeState(this.pathOf(name), format, value);
  }

  private read<Value>(name: string, format: Format<Value>): Value | undefined {
    return readState(this.pathOf(name), format, this.tell);
  }
}
