import { writeDirectly } from '../common/direct-io.ts';
import { Desktop } from '../platform/desktop.ts';
import type { InputModes } from '../protocol/view.ts';

/** What kickmux's own dialogs read keys in. */
export const PLAIN_MODES: InputModes = {
  applicationCursor: false,
  applicationKeypad: false,
  mouseMotion: false,
  kittyFlags: 0,
  modifyOtherKeys: 0,
};

// In order: alternate screen; no wrapping; pastes, focus, theme changes and the mouse reported; a kitty level of ours.
const ENTER = '\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[?1004h\x1b[?2031h\x1b[?1000h\x1b[?1002h\x1b[?1006h\x1b[>0u\x1b[?25l';
const LEAVE =
  '\x1b[<u\x1b[?1006l\x1b[?1002l\x1b[?1000l\x1b[?2031l\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[m\x1b[?1049l\x1b[?25h';
/** What `leave` would write, whatever modes are on. */
export const RESET: string = `\x1b[?2026l${modeSwitches(PLAIN_MODES).join('')}\x1b[0 q${LEAVE}`;
const COLOUR_CODES = ['10', '11', '12', ...Array.from({ length: 16 }, (_, index) => `4;${index}`)];

/** The person's real terminal: taken over by `enter`, and given back as it was by `leave`. */
export class OuterTerminal {
  private modes = PLAIN_MODES;
  private cursorShape = 0;
  private entered = false;
  private readonly desktop = new Desktop();

  write(text: string): void {
    if (this.entered) writeDirectly(process.stdout, text);
  }

  enter(): void {
    this.entered = true;
    process.stdin.setRawMode(true);
    this.write(ENTER);
    this.askColours();
  }

  leave(): void {
    if (!this.entered) return;
    this.setModes(PLAIN_MODES);
    this.setCursorShape(0);
    this.write(LEAVE);
    this.entered = false;
    process.stdin.setRawMode(false).pause();
  }

  askColours(): void {
    this.write(COLOUR_CODES.map((code) => `\x1b]${code};?\x1b\\`).join(''));
  }

  setModes(modes: InputModes): void {
    if (modes === this.modes) return;
    const [before, after] = [modeSwitches(this.modes), modeSwitches(modes)];
    this.modes = modes;
    const changes = after.filter((sequence, index) => sequence !== before[index]);
    if (changes.length > 0) this.write(changes.join(''));
  }

  setCursorShape(shape: number): void {
    if (shape !== this.cursorShape) this.write(`\x1b[${shape} q`);
    this.cursorShape = shape;
  }

  /** Both ways, because nothing tells whether the terminal has obeyed. */
  copy(base64: string): void {
    this.desktop.copy(Buffer.from(base64, 'base64'));
    this.write(`\x1b]52;c;${base64}\x07`);
  }

  /** One bell and one desktop notification. `text` must be one plain line. */
  notify(text: string): void {
    this.write('\x07');
    if (this.desktop.notify(text)) return;
    const { TERM = '', VTE_VERSION, KONSOLE_VERSION, TMUX } = process.env;
    // Several terminals show both forms, so only one is sent.
    const reads777 = VTE_VERSION || KONSOLE_VERSION || TERM.startsWith('rxvt');
    const sequence = `\x1b]${reads777 ? '777;notify;kickmux;' : '9;kickmux: '}${text}\x1b\\`;
    this.write(TMUX ? `\x1bPtmux;${sequence.replaceAll('\x1b', '\x1b\x1b')}\x1b\\` : sequence);
  }
}

function modeSwitches(modes: InputModes): string[] {
  // A terminal that lacks the kitty protocol may still have modifyOtherKeys, which the server translates.
  const otherKeys = modes.modifyOtherKeys || (modes.kittyFlags ? 2 : 0);
  return [
    modes.applicationCursor ? '\x1b[?1h' : '\x1b[?1l',
    modes.applicationKeypad ? '\x1b=' : '\x1b>',
    modes.mouseMotion ? '\x1b[?1003h' : '\x1b[?1003l\x1b[?1000h\x1b[?1002h',
    `\x1b[=${modes.kittyFlags}u`,
    otherKeys ? `\x1b[>4;${otherKeys}m` : '\x1b[>4m',
  ];
}
