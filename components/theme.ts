import { type Context, createContext, useContext } from 'react';

export type Tone = 'accent' | 'good' | 'warning' | 'bad' | 'calm' | 'plain' | 'quiet';
/** Each tone's SGR parameters. */
export type Theme = Partial<Record<Tone, string>>;

/** The terminal's own palette, which its theme has chosen to suit its background. */
export const DARK: Theme = { accent: '36', good: '32', warning: '33', bad: '31', calm: '35' };
/** Light themes often leave yellow and cyan too pale to read. */
export const LIGHT: Theme = {
  accent: '38;5;25',
  good: '38;5;28',
  warning: '38;5;130',
  bad: '38;5;160',
  calm: '38;5;91',
};
export const NO_COLOUR: Theme = {};

export const ThemeContext: Context<Theme> = createContext(DARK);

export function useTheme(): Theme {
  return useContext(ThemeContext);
}
