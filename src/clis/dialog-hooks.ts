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

/** Each line of `text` behind a diff's `+` or `-`. */
export function markLines(mark: '+' | '-', text: string): string {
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
