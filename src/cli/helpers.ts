import type { Command } from 'commander';
import { DAY, parseDuration } from '../common/duration.ts';
import { UsageError } from '../common/errors.ts';
import { findProject, type Project } from '../common/project.ts';
import { plainText } from '../common/text.ts';
import { readTextStream } from '../common/text-file.ts';
import { MAX_MESSAGE_BYTES } from '../protocol/requests.ts';
import { eraseProgress } from './progress.ts';

export function projectOf(command: Command): Project {
  return findProject(command.optsWithGlobals<{ config?: string }>().config);
}

/** Adds the `Example:` lines that end every command's help. */
export function example(command: Command, ...lines: string[]): Command {
  return command.addHelpText('after', `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`);
}

/** Joins a command's words into one text; `-` reads standard input. */
export async function textArgument(words: string[], maxBytes: number = MAX_MESSAGE_BYTES): Promise<string> {
  const text = words.join(' ');
  return text === '-' ? readTextStream(process.stdin, 'standard input', maxBytes) : text;
}

export function durationOption(text: string): number {
  const duration = parseDuration(text);
  if (duration === undefined) throw new UsageError(`"${text}" is not a duration; write it like 90s, 20m or 6h`);
  // Node's timers fire at once beyond 24.8 days.
  if (duration > 24 * DAY) throw new UsageError(`"${text}" is over the limit of 24d`);
  return duration;
}

/** A duration back from now, or a date with an optional time, as milliseconds since the epoch. */
export function sinceOption(text: string): number {
  const ago = parseDuration(text);
  if (ago !== undefined) return Math.max(0, Date.now() - ago);
  const [, day, time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:.+))?$/i.exec(text.trim()) ?? [];
  // With a time, a date is read in the local zone; alone it would be read as UTC.
  const at = day ? Date.parse(`${day}T${time}`) : Number.NaN;
  if (Number.isNaN(at))
    throw new UsageError(`"${text}" is neither a duration nor a date; write it like 8h, 7d or "2026-03-01 22:00"`);
  return Math.max(0, at);
}

/** Prints text that may have come from an agent or a file, so that the terminal acts on none of it. */
export function print(text: string): void {
  eraseProgress();
  process.stdout.write(`${plainText(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function warn(text: string): void {
  eraseProgress();
  process.stderr.write(`kickmux: ${plainText(text)}\n`);
}

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}
