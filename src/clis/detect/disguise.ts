import type { Screen } from '../../protocol/screen.ts';
import type { Profile } from '../profile.ts';
import { findBox } from './composer.ts';
import { findMatch, literal, matches } from './pattern.ts';

// A setting, a theme or a new version may change how a composer looks. These learn the new look from a running CLI.

/** Any one symbol, but for a box's side and those with which CLIs mark a mode that runs what is typed. */
const PROMPT_SIGN = /^( {0,2})((?![!#$%&/?@|\u2500-\u259f])[\p{S}\p{P}]) ?/u;

/**
 * The profile with one more prompt sign, if the cursor stands behind an unknown one in an empty box of the usual shape,
 * and nothing on the screen speaks of a dialog. `atRest`: the CLI reports that it waits for a prompt.
 */
export function withNewPromptSign(profile: Profile, screen: Screen, atRest: boolean): Profile | undefined {
  const { composer: shape, signs } = profile;
  const { x, y } = screen.cursor;
  const line = screen.lines[y] ?? '';
  const [start, indent, sign] = PROMPT_SIGN.exec(line) ?? [];
  if (!shape || !start || !sign || x !== `${indent}${sign} `.length || matches(shape.prompt, line)) return undefined;
  if (!atRest && !matches(shape.placeholder, line.slice(x).trim())) return undefined;
  const whole = screen.lines.join('\n');
  if (signs.some((each) => each.in === 'overlay' && matches(each.match, whole))) return undefined;
  const composer = { ...shape, prompt: `(?:${shape.prompt})|^${indent}${literal(sign)} ?` };
  const box = findBox(screen, composer);
  return box?.text === '' && box.top <= y && y < box.bottom ? { ...profile, composer } : undefined;
}

/** The profile with one more placeholder, if the composer's only line stands apart from the cursor, and after it. */
export function withNewPlaceholder(profile: Profile, screen: Screen, text: string): Profile | undefined {
  const shape = profile.composer;
  const line = screen.lines[screen.cursor.y] ?? '';
  const prompt = shape && findMatch(shape.prompt, line);
  if (!shape || !prompt || screen.cursor.x !== prompt.end) return undefined;
  if (line[prompt.end] !== ' ' || line.slice(prompt.end).trim() !== text) return undefined;
  const placeholder = [shape.placeholder, `^${literal(text)}$`].filter(Boolean).join('|');
  return { ...profile, composer: { ...shape, placeholder } };
}
