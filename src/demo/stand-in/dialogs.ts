import type { Channels } from './channels.ts';
import type { HookDecision } from './hooks.ts';
import type { DrawnDialog, StandInView } from './view.ts';

export type ScriptedQuestion = Omit<DrawnDialog, 'selected' | 'close'>;

export const MODEL_MENU: ScriptedQuestion = {
  border: '▔',
  lines: ['Select model', ''],
  choices: ['1. Script', '2. Upgrade'],
};

export const TRUST_DIALOG: ScriptedQuestion = {
  border: '─',
  lines: ['Trust this folder?', process.cwd(), ''],
  choices: ['No, exit', 'Yes, I trust this folder'],
};

/** Like nothing that a profile knows. */
export const UNSEEN_DIALOG: ScriptedQuestion = {
  border: '~',
  lines: ['Our terms have changed.'],
  choices: ['Leave', 'Agree'],
};

export function permissionDialog(command: string): ScriptedQuestion {
  return { border: '─', lines: ['Bash command', command, '', 'Do you want to proceed?'], choices: ['1. Yes', '2. No'] };
}

export function questionDialog(question: string, choices: string[]): ScriptedQuestion {
  return { border: '─', lines: ['Ask', question], choices: choices.map((choice, at) => `${at + 1}. ${choice}`) };
}

/** Shows a tool call's dialog while its hooks wait, as Claude Code does. The first answer wins. */
export async function askBesideHooks(
  view: StandInView,
  channels: Channels,
  question: ScriptedQuestion,
  call: object,
): Promise<number | HookDecision> {
  const hangUp = new AbortController();
  const choice = ask(view, channels, question);
  const decided = channels.decide(call, hangUp.signal).then<number | HookDecision>((decision) => decision ?? choice);
  const answer = await Promise.race([choice, decided]);
  // Only Esc ends the hook.
  if (answer === -1) hangUp.abort();
  if (typeof answer !== 'number') {
    view.dialog = undefined;
    channels.conversation.log('choice', `${answer.behavior} by hook`);
    view.draw();
  }
  return answer;
}

/** Shows the question in place of the composer. Resolves to the chosen index, or -1 after Esc. */
export function ask(view: StandInView, channels: Channels, question: ScriptedQuestion): Promise<number> {
  return new Promise((resolve) => {
    const close = (choice: number): void => {
      view.dialog = undefined;
      channels.conversation.log('choice', question.choices[choice] ?? 'Esc');
      resolve(choice);
    };
    view.dialog = { ...question, selected: 0, close };
    view.draw();
  });
}
