import type { ReactElement } from 'react';
import wrapAnsi from 'wrap-ansi';
import { plainText } from '../src/common/text.ts';
import { ACTIONS, type Bindings, type KeyAction } from '../src/protocol/keys.ts';
import { isSwitch, LAUNCH_FIELDS, type LaunchForm } from '../src/tui/store.ts';
import { DialogBox, type Row } from './box.tsx';
import { type Hint, hintSpans } from './footer.tsx';
import { CARET, quiet, type Span, tail } from './line.tsx';

const LABEL_WIDTH = 12;
const HELP_COLUMN = 36;

const FIELDS: Record<LaunchForm['field'], [label: string, placeholder: string]> = {
  command: ['Command', 'claude, codex, gemini or any program'],
  prompt: ['Task', 'optional: its first message'],
  name: ['Name', 'from the command'],
  cwd: ['Folder', "the project's"],
  check: ['Check', 'optional: a command that must pass when it is done'],
  worktree: ['Worktree', 'its own branch and copy of the files'],
  automode: ['Automode', 'keep it working with nobody watching'],
};

function paragraph(text: string, width: number, tone: Span['tone']): Row[] {
  const lines = wrapAnsi(plainText(text.slice(0, 600)).trim(), Math.max(1, width - 4), { hard: true }).split('\n');
  return lines.map((line) => ({ left: [{ text: line, tone }] }));
}

export function ConfirmDialog({
  width,
  question,
  detail,
}: {
  width: number;
  question: string;
  detail: string;
}): ReactElement {
  const hints = hintSpans([
    ['y', 'yes'],
    ['any other key', 'no'],
  ]);
  return (
    <DialogBox width={width} tone="warning" title={question} rows={paragraph(detail, width, 'plain')} hints={hints} />
  );
}

export function LaunchDialog({ width, form }: { width: number; form: LaunchForm }): ReactElement {
  const rows = LAUNCH_FIELDS.map((field): Row => {
    const [label, placeholder] = FIELDS[field];
    const active = field === form.field;
    const name: Span = {
      text: `${active ? '›' : ' '} ${label}`.padEnd(LABEL_WIDTH),
      bold: active,
      tone: active ? 'accent' : 'plain',
    };
    if (isSwitch(field)) return { left: [name, { text: form.switches[field] ? '[x] ' : '[ ] ' }, quiet(placeholder)] };
    const value = tail(form.values[field], width - LABEL_WIDTH - 5);
    return { left: [name, { text: value + (active ? CARET : '') }, quiet(value ? '' : placeholder)] };
  });
  if (form.error) rows.push({}, ...paragraph(`✗ ${form.error}`, width, 'bad'));
  const keys: Hint[] = [
    ['Enter', 'start'],
    isSwitch(form.field) ? ['Space', 'on or off'] : ['Tab', 'next'],
    ['Esc', 'cancel'],
  ];
  return (
    <DialogBox
      width={width}
      title="New agent"
      rows={rows}
      hints={form.sending ? [quiet('starting…')] : hintSpans(keys)}
    />
  );
}

export function HelpDialog({ width, bindings }: { width: number; bindings: Bindings }): ReactElement {
  const keys: Hint[] = [
    ...(Object.keys(ACTIONS) as KeyAction[]).map(
      (action): Hint => [bindings.keys[action] ?? '-', ACTIONS[action].does],
    ),
    ['1-9', 'switch to that agent'],
    [bindings.prefix, 'send it to the agent'],
  ];
  const keyWidth = Math.max(...keys.map(([key]) => key.length));
  const columnWidth = Math.min(HELP_COLUMN, Math.floor((width - 4) / 2));
  const entry = ([key, does]: Hint = ['', '']): Span[] => [
    { text: key.padStart(keyWidth), bold: true, tone: 'accent' },
    { text: `  ${does}`.padEnd(columnWidth - keyWidth).slice(0, Math.max(0, columnWidth - keyWidth)) },
  ];
  const half = Math.ceil(keys.length / 2);
  const rows: Row[] = [
    ...keys.slice(0, half).map((hint, index) => ({ left: [...entry(hint), ...entry(keys[half + index])] })),
    {},
    ...paragraph(
      'Every other key goes to the agent. Click to focus, turn the wheel to scroll, drag to copy.',
      width,
      'quiet',
    ),
  ];
  return (
    <DialogBox
      width={width}
      title={`Press ${bindings.prefix}, then`}
      rows={rows}
      hints={hintSpans([['any key', 'close']])}
    />
  );
}
