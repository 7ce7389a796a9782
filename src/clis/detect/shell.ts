import type { Screen } from '../../protocol/screen.ts';
import type { Profile } from '../profile.ts';
import type { Detection } from './detect.ts';

const NAME = 'shell';
const USUAL_PROMPT = '[$%#>❯»λ] ?$';

/** The profile of the person's own shell. */
export function shellProfile(generic: Profile): Profile {
  return { ...generic, name: NAME, ready: USUAL_PROMPT };
}

/** A prompt can look like anything, but a shell's line editor asks for bracketed paste only while it reads a line. */
export function asShell(profile: Profile, screen: Screen, detection: Detection): Detection {
  if (profile.name !== NAME || detection.state !== 'unknown') return detection;
  return screen.bracketedPaste
    ? { ...detection, state: 'idle', reason: 'it waits for a line' }
    : { ...detection, state: 'working', reason: 'a command is running' };
}
