import type { DialogRequest, ShownDialog } from './dialog.ts';

/** A row this long within a line of the request is a piece of that line, wrapped. */
const WRAPPED_ROW = 20;
/** What a CLI draws before a line of a command, a diff or a plan. */
const GUTTER = /^\s*([$•*] |#+ |(\d+\s*)?[+-]|\d+ )?\s*/;

const bare = (line: string): string => line.replace(GUTTER, '').trimEnd();
const linesOf = ({ text }: DialogRequest): string[] => text.split('\n').map(bare).filter(Boolean);

function showsLine(rows: string[], line: string): boolean {
  return rows.some((row) => row === line || (row.length >= WRAPPED_ROW && line.includes(row)));
}

/** A long row may end within a word, and a secret that is left in pieces would not be redacted. */
function oneLine(rows: string[]): string {
  const pieces = rows.map((row) => row.trim()).map((row) => (/\S{20}$/.test(row) || row.length > 60 ? row : `${row} `));
  return pieces.join('').trim();
}

/** Whether the dialog on the screen can be about this request. */
export function echoes(shown: ShownDialog, request: DialogRequest): boolean {
  const rows = shown.rows.map(bare);
  return request.kind === shown.kind && linesOf(request).some((line) => showsLine(rows, line));
}

/**
 * What the person is shown of a dialog that is answered with a key. The key acts on what the screen shows, and hooks do
 * not say which call that is, so the screen's rows are always part of it. The requests that it `echoes` add what the
 * screen has wrapped or left out.
 */
export function describeShown(shown: ShownDialog, echoed: DialogRequest[]): DialogRequest & { title: string } {
  const rows = shown.rows.map(bare);
  const main = echoed.findLast((request) => showsLine(rows, linesOf(request)[0] ?? '')) ?? echoed.at(-1);
  const fuller = new Set(echoed.flatMap(({ text }) => (rows.includes(text) ? [] : text)));
  const screen = shown.rows.join('\n');
  return {
    kind: shown.kind,
    tool: main?.tool ?? '',
    rule: main?.rule,
    title: main?.text ?? oneLine(shown.rows),
    text: fuller.size === 0 ? screen : [...fuller, `On its screen:\n${screen}`].join('\n\n'),
  };
}
