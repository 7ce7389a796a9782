import type { IFunctionIdentifier, IParser } from '@xterm/headless';

const KITTY_FLAGS = 0b11111;
const MAX_KITTY_STACK = 16;
const ALTERNATE_SCROLL = 1007;
const THEME_REPORTS = 2031;

type Params = (number | number[])[];
const numberAt = (params: Params, index: number): number => Number(params[index]) || 0;

/** The modes that xterm does not track: kitty keys, modifyOtherKeys, cursor shape, alternate scroll, theme reports. */
export class ExtraModes {
  modifyOtherKeys = 0;
  /** The parameter of DECSCUSR; 0 is the terminal's default. */
  cursorShape = 0;
  alternateScroll = true;
  themeReports = false;
  /** The main and the alternate screen each have their own stack. */
  private kittyStacks: [number[], number[]] = [[], []];
  private readonly onAlternateScreen: () => boolean;

  constructor(parser: IParser, onAlternateScreen: () => boolean, reply: (data: string) => void) {
    this.onAlternateScreen = onAlternateScreen;
    const watch = (id: IFunctionIdentifier, act: (params: Params) => void): unknown =>
      parser.registerCsiHandler(id, (params) => {
        act(params);
        return false;
      });
    watch({ prefix: '?', final: 'u' }, () => reply(`\x1b[?${this.kittyFlags}u`));
    watch({ prefix: '>', final: 'u' }, (params) => {
      if (this.kittyStack.push(numberAt(params, 0) & KITTY_FLAGS) > MAX_KITTY_STACK) this.kittyStack.shift();
    });
    watch({ prefix: '<', final: 'u' }, (params) => this.kittyStack.splice(-(numberAt(params, 0) || 1)));
    watch({ prefix: '=', final: 'u' }, (params) => {
      const [flags, how, current] = [
        numberAt(params, 0) & KITTY_FLAGS,
        numberAt(params, 1),
        this.kittyStack.pop() ?? 0,
      ];
      this.kittyStack.push(how === 2 ? current | flags : how === 3 ? current & ~flags : flags);
    });
    watch({ prefix: '>', final: 'm' }, (params) => {
      if ([0, 4].includes(numberAt(params, 0))) this.modifyOtherKeys = Math.min(numberAt(params, 1), 2);
    });
    watch({ prefix: '?', final: 'm' }, (params) => params[0] === 4 && reply(`\x1b[>4;${this.modifyOtherKeys}m`));
    watch({ intermediates: ' ', final: 'q' }, (params) => {
      if (numberAt(params, 0) <= 6) this.cursorShape = numberAt(params, 0);
    });
    for (const final of ['h', 'l']) {
      watch({ prefix: '?', final }, (params) => {
        if (params.includes(ALTERNATE_SCROLL)) this.alternateScroll = final === 'h';
        if (params.includes(THEME_REPORTS)) this.themeReports = final === 'h';
      });
    }
    parser.registerCsiHandler({ prefix: '?', intermediates: '$', final: 'p' }, ([mode]) => {
      if (mode !== ALTERNATE_SCROLL && mode !== THEME_REPORTS) return false;
      reply(`\x1b[?${mode};${(mode === THEME_REPORTS ? this.themeReports : this.alternateScroll) ? 1 : 2}$y`);
      return true;
    });
    parser.registerEscHandler({ final: 'c' }, () => {
      this.reset();
      return false;
    });
  }

  get kittyFlags(): number {
    return this.kittyStack.at(-1) ?? 0;
  }

  private get kittyStack(): number[] {
    return this.kittyStacks[this.onAlternateScreen() ? 1 : 0];
  }

  private reset(): void {
    this.kittyStacks = [[], []];
    this.modifyOtherKeys = 0;
    this.cursorShape = 0;
    this.alternateScroll = true;
    this.themeReports = false;
  }
}
