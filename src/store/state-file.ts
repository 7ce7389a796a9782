import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { errorMessage, UserError } from '../common/errors.ts';

/** One kind of state file. Its present version is one more than the number of its migrations. */
export interface Format<State> {
  /** The first takes version 1 to version 2, and so on. */
  migrations: readonly ((older: never) => unknown)[];
  /** Of the present version. It fills in what a file lacks. */
  schema: z.ZodType<State>;
}

const envelope = z.object({ version: z.int().positive(), state: z.unknown() });

/** Writes atomically and syncs, so that a crash or a full disk leaves the previous state whole. */
export function writeState<State>(file: string, format: Format<State>, state: State): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, JSON.stringify({ version: format.migrations.length + 1, state }), { mode: 0o600 });
}

/**
 * Undefined if there is no such file. One that is damaged is set aside, and `tell` hears of it.
 * One from a newer version is refused with a UserError, and left as it is.
 */
export function readState<State>(
  file: string,
  format: Format<State>,
  tell: (problem: string) => void,
): State | undefined {
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, 'utf8');
  try {
    const { version, state } = envelope.parse(JSON.parse(text));
    if (version > format.migrations.length + 1)
      throw new UserError(`${file}: saved by a newer kickmux; upgrade to open it`);
    const migrated = format.migrations.slice(version - 1).reduce((older, migrate) => migrate(older as never), state);
    return format.schema.parse(migrated);
  } catch (error) {
    if (error instanceof UserError) throw error;
    const aside = `${file}.damaged-${new Date().toISOString().slice(0, 19).replaceAll(':', '')}`;
    renameSync(file, aside);
    tell(`${file}: unreadable state (${whatIsWrong(error)}); it is set aside as ${aside}`);
    return undefined;
  }
}

function whatIsWrong(error: unknown): string {
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  // JSON's own message quotes the file, which may hold the person's words.
  if (error instanceof SyntaxError) return 'it is not whole JSON';
  return issue ? `${issue.path.join('.')}: ${issue.message}` : errorMessage(error);
}
