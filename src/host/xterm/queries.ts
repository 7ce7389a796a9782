import type { Terminal as Xterm } from '@xterm/headless';
import { BACKGROUND_CODE, FOREGROUND_CODE, isLight, type Palette } from '../../common/palette.ts';
import { VERSION } from '../../package.ts';

const BASIC_COLOURS = '000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5'
  .concat(' 7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff')
  .split(' ');

/** xterm's stock palette, for when no viewer has reported its own. */
function stockColour(index: number): string {
  const hex = (level: number): string => level.toString(16).padStart(2, '0');
  const cube = (step: number): string => hex(Math.floor(step) % 6 ? 55 + 40 * (Math.floor(step) % 6) : 0);
  const rgb =
    BASIC_COLOURS[index] ??
    (index < 232
      ? [36, 6, 1].map((unit) => cube((index - 16) / unit)).join('')
      : hex(8 + 10 * (index - 232)).repeat(3));
  return rgb.replace(/(..)(..)(..)/, 'rgb:$1$1/$2$2/$3$3');
}

export function themeReport(palette: Palette): string {
  return `\x1b[?997;${isLight(palette) ? 2 : 1}n`;
}

/** Answers what xterm leaves to the program around it: colours, the theme and the terminal's name. */
export function answerQueries({ parser }: Xterm, palette: () => Palette, reply: (data: string) => void): void {
  const report = (code: string, fallback: string): void => reply(`\x1b]${code};${palette()[code] ?? fallback}\x1b\\`);
  for (const first of [10, 11, 12]) {
    parser.registerOscHandler(first, (data) => {
      for (const [offset, request] of data.split(';', 13 - first).entries()) {
        const code = String(first + offset);
        if (request !== '?') continue;
        report(code, code === BACKGROUND_CODE ? stockColour(0) : (palette()[FOREGROUND_CODE] ?? stockColour(7)));
      }
      return true;
    });
  }
  parser.registerOscHandler(4, (data) => {
    for (const [, index] of data.slice(0, 2048).matchAll(/(\d+);\?/g)) {
      if (Number(index) < 256) report(`4;${Number(index)}`, stockColour(Number(index)));
    }
    return true;
  });
  parser.registerCsiHandler({ prefix: '?', final: 'n' }, ([request]) => {
    if (request === 996) reply(themeReport(palette()));
    return request === 996;
  });
  parser.registerCsiHandler({ prefix: '>', final: 'q' }, () => {
    reply(`\x1bP>|kickmux(${VERSION})\x1b\\`);
    return true;
  });
}
