import { MOUSE, type MouseReport } from '../../protocol/view.ts';
import type { Emulator } from '../xterm/emulator.ts';

const LAST_LEGACY_COLUMN = 222;

const SHIFT_ONLY = '2';

function kittyKey(_sequence: string, modifiers: string, code: string): string {
  const character = String.fromCodePoint(Number(code));
  if (modifiers === SHIFT_ONLY && /\P{C}/u.test(character)) return Buffer.from(character).toString('latin1');
  return `\x1b[${character.toLowerCase().codePointAt(0)};${modifiers}u`;
}

/** What the program gets for bytes that a viewer typed or pasted. */
export function encodeInput(emulator: Emulator, data: string, paste: boolean): Buffer {
  const { kittyFlags, modifyOtherKeys } = emulator.extraModes;
  if (paste) return Buffer.from(emulator.xterm.modes.bracketedPasteMode ? `\x1b[200~${data}\x1b[201~` : data, 'latin1');
  // A terminal without the kitty protocol, such as xterm or tmux, sends Shift+Enter in the older form.
  const wantsKittyForm = kittyFlags && !modifyOtherKeys;
  return Buffer.from(wantsKittyForm ? data.replace(/\x1b\[27;(\d+);(\d{1,6})~/g, kittyKey) : data, 'latin1');
}

/** The report in the program's encoding, or undefined if it did not ask for this kind. */
export function encodeMouse(emulator: Emulator, { button, x, y, released }: MouseReport): Buffer | undefined {
  const mode = emulator.xterm.modes.mouseTrackingMode;
  const noButton = (button & MOUSE.buttons) === MOUSE.buttons;
  if (button & MOUSE.motion && mode !== 'any' && (mode !== 'drag' || noButton)) return undefined;
  if (mode === 'x10' && (released || button & MOUSE.wheel)) return undefined;
  if (emulator.core.coreMouseService.activeEncoding !== 'DEFAULT')
    return Buffer.from(`\x1b[<${button};${x + 1};${y + 1}${released ? 'm' : 'M'}`);
  if (Math.max(x, y) > LAST_LEGACY_COLUMN) return undefined;
  return Buffer.from([0x1b, 0x5b, 0x4d, 32 + (released ? button | MOUSE.buttons : button), 33 + x, 33 + y]);
}
