import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { errorCode, UserError } from '../common/errors.ts';
import type { ServerPaths } from '../common/server-paths.ts';

export interface PhoneSettings {
  /** With no slash at its end. */
  server: string;
  topic: string;
  token?: string;
  /** The person takes the topic's name as secret enough for Allow and replies. */
  trustTopic: boolean;
}

const settingsFile: z.ZodType<PhoneSettings> = z.object({
  server: z.url(),
  topic: z.string(),
  token: z.string().optional(),
  trustTopic: z.boolean(),
});

/** Beside the project's state and not in the project, where an agent could read or change it. */
export function phoneFile({ projectState }: ServerPaths): string {
  return join(projectState, 'phone.json');
}

export function readPhone(file: string): PhoneSettings | undefined {
  try {
    return settingsFile.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw new UserError(`${file} cannot be read; run \`kickmux phone --off\`, and set the phone up again`);
  }
}

export function writePhone(file: string, settings: PhoneSettings | undefined): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (settings) writeFileAtomic.sync(file, JSON.stringify(settings), { mode: 0o600 });
  else rmSync(file, { force: true });
}
