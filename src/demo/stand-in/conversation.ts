import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseJsonLines } from '../../common/json-lines.ts';
import type { Options } from './options.ts';

export const CONTEXT_WINDOW: number = 200_000;
export const PROJECT_FOLDER: string = join(
  process.env.CLAUDE_CONFIG_DIR ?? join(homedir(), '.claude'),
  'projects',
  process.cwd().replace(/[^a-zA-Z0-9]/g, '-'),
);

/** One context: its transcript in Claude Code's shape, and the `--log` of all that reached the "model". */
export class StandInConversation {
  readonly id: string;
  readonly transcript: string;
  tokens: number = 0;
  private readonly options: Options;

  constructor(options: Options) {
    this.options = options;
    this.id = options.resume ?? options.sessionId ?? randomUUID();
    this.transcript = join(PROJECT_FOLDER, `${this.id}.jsonl`);
    mkdirSync(dirname(this.transcript), { recursive: true });
    const exists = existsSync(this.transcript);
    if (options.resume && !exists) throw new Error(`No conversation found with session ID: ${this.id}`);
    if (!options.resume && exists) throw new Error(`Session ID ${this.id} is already in use.`);
    if (!exists) return;
    const rows = parseJsonLines<{ message?: { usage?: { input_tokens: number } } }>(
      readFileSync(this.transcript, 'utf8'),
    );
    this.tokens = rows.findLast((row) => row.message?.usage)?.message?.usage?.input_tokens ?? 0;
  }

  get percentUsed(): number {
    return Math.round((this.tokens / CONTEXT_WINDOW) * 100);
  }

  get usage(): Record<string, number> {
    return { input_tokens: this.tokens, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 0 };
  }

  /** Usage is recorded with a message, so that a resumed conversation is as full as it was. */
  fillTo(percent: number): void {
    this.tokens = Math.round((percent / 100) * CONTEXT_WINDOW);
    this.addAssistant({ type: 'thinking', thinking: '' });
  }

  addUser(content: string | object[]): void {
    this.append({ type: 'user', message: { role: 'user', content } });
    if (typeof content === 'string') this.log('prompt', content);
  }

  addHookContext(hookEvent: string, text: string): void {
    this.append({ type: 'attachment', attachment: { type: 'hook_additional_context', hookEvent, content: [text] } });
    this.log('hook', text);
  }

  addAssistant(block: object, isApiErrorMessage: boolean = false): void {
    const message = { id: randomUUID(), role: 'assistant', model: 'stand-in', content: [block], usage: this.usage };
    this.append({ type: 'assistant', message, isApiErrorMessage });
  }

  /** `choice` records what was picked in a dialog or menu. */
  log(via: 'prompt' | 'hook' | 'choice', text: string): void {
    if (this.options.log) appendFileSync(this.options.log, `${JSON.stringify({ conversation: this.id, via, text })}\n`);
  }

  private append(row: object): void {
    if (this.options.quirks.has('no-transcript')) return;
    const common = { uuid: randomUUID(), sessionId: this.id, cwd: process.cwd(), timestamp: new Date().toISOString() };
    appendFileSync(this.transcript, `${JSON.stringify({ ...row, isSidechain: false, ...common })}\n`);
  }
}
