import type { DialogRequest, Ruling } from '../core/dialogs/dialog.ts';

/** An adapter's part in answering dialogs. The profile's `dialogs` say how they look and which key allows one. */
export interface DialogHooks {
  /** The request, if this hook payload announces a dialog. It may throw on a payload of an unknown shape. */
  read(payload: unknown): DialogRequest | undefined;
  /**
   * The hook's reply that closes the dialog. Only for a CLI that shows its dialog while the hook waits: the call is then
   * held open until someone answers. Without it the hook gets `{}` at once, and the dialog is answered with a key.
   */
  reply?(payload: unknown, ruling: Ruling): object;
}

/** As the question tools of most CLIs take it. */
export interface Question {
  question: string;
  options?: { label: string; description?: string }[];
}

export function questionRequest(tool: string, questions: Question[]): DialogRequest {
  const lines = questions.flatMap(({ question, options = [] }) => [
    question,
    ...options.map(({ label, description }, at) => `  ${at + 1}. ${label}${description ? `: ${description}` : ''}`),
  ]);
  return { kind: 'question', tool, text: lines.join('\n') };
}

/** What the person's words answer to each question. Where there is only one, a number picks that choice. */
export function answerTo(questions: Question[], words: string): string {
  const [only, another] = questions;
  return (!another && /^\d+$/.test(words) && only?.options?.[Number(words) - 1]?.label) || words;
}

/** A call that writes a whole file, or replaces a piece of one, as a diff. */
export function editLines(verb: string, input: Record<string, string | undefined>): string[] {
  const { file_path: path, old_string: before, new_string: after, content, ...others } = input;
  const added = [after, content].flatMap((text) => (text === undefined ? [] : markLines('+', text)));
  return [`${verb} ${path}`, ...listInputs(others), ...(before ? [markLines('-', before)] : []), ...added];
}

function markLines(mark: '+' | '-', text: string): string {
  return text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => mark + line)
    .join('\n');
}

/** The inputs of a call that have no better form, one to a line, so that none is allowed unseen. */
export function listInputs(inputs: object): string[] {
  return Object.entries(inputs).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
}
