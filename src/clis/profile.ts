import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { SECOND } from '../common/duration.ts';
import { errorMessage, UsageError } from '../common/errors.ts';
import { suggestion } from '../common/suggestion.ts';
import { count, defaults, duration, flag, list, section, text } from '../config/values.ts';
import { readYamlFile } from '../config/yaml-file.ts';
import { packageFile } from '../package.ts';
import { DIALOG_KINDS } from '../protocol/inbox.ts';
import { readCommand } from './command.ts';
import { pattern } from './detect/pattern.ts';
import { cliOf, KNOWN_CLIS } from './registry.ts';

const ADAPTERS = Object.keys(KNOWN_CLIS);
const SHIPPED: readonly string[] = [...ADAPTERS, 'generic'];

/** A pattern on the screen, as `ready:` and profile files give it. */
export const screenPattern: z.ZodType<string> = text.superRefine((source, context) => {
  try {
    if (source.length > 1000) throw new Error('over 1,000 characters');
    pattern(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `is not a usable pattern: ${errorMessage(error)}` });
  }
});

function oneOf<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return text.transform((word) => word.toLowerCase()).pipe(z.enum(words, `must be one of ${words.join(', ')}`));
}

const sign = section({
  state: oneOf(['blocked', 'working', 'limited', 'error', 'waiting']),
  in: oneOf(['title', 'overlay', 'footer', 'status', 'reply', 'report']),
  match: screenPattern,
  reported: oneOf(['working', 'error']).optional(),
});

const dialog = section({
  kind: oneOf(DIALOG_KINDS),
  match: screenPattern,
  allow: text.optional(),
  cut: screenPattern.optional(),
});

const profileFile = section({
  name: text,
  adapter: oneOf(ADAPTERS).optional(),
  version: section({ args: list(text).default(['--version']), tested: text }).optional(),
  ready: screenPattern.optional(),
  composer: section({
    prompt: screenPattern,
    above: screenPattern.optional(),
    below: screenPattern.optional(),
    scrolled: screenPattern.optional(),
    border: screenPattern.optional(),
    labelRows: count(0, 10).default(0),
    cursor: flag.default(false),
    footerLines: count(0, 100).default(12),
    placeholder: screenPattern.optional(),
    pasted: screenPattern.optional(),
  }).optional(),
  signs: list(sign)
    .refine((signs) => signs.length <= 100, 'takes at most 100 signs')
    .default([]),
  dialogs: list(dialog)
    .refine((dialogs) => dialogs.length <= 20, 'takes at most 20 dialogs')
    .default([]),
  selfResumes: screenPattern.optional(),
  leaveLimit: screenPattern.optional(),
  readouts: section({
    context: screenPattern.optional(),
    cost: screenPattern.optional(),
    conversation: screenPattern.optional(),
  }).optional(),
  input: defaults({
    submit: text.default('\r'),
    delay: duration.optional(),
    startup: duration.default(SECOND),
    piece: section({ lines: count(1, 10_000), characters: count(40, 1_000_000) }).optional(),
    leadIn: text.optional(),
    mentions: oneOf(['word-start', 'anywhere']).optional(),
  }),
  conversation: defaults({
    start: list(text).optional(),
    resume: list(text).optional(),
    chosenBy: list(text).default([]),
  }),
});

export type Sign = z.output<typeof sign>;
export type Profile = z.output<typeof profileFile> & { reportsCost: boolean; reportsTokens?: boolean };

/** `choice` is the config's `profile:`. Without one, the command's name decides. */
export function loadProfile(choice: string | undefined, command: string[], root: string): Profile {
  const name = choice?.toLowerCase() ?? readCommand(command).cli ?? 'generic';
  const file = SHIPPED.includes(name) ? packageFile(`src/clis/${name}/profile.yaml`) : resolve(root, choice ?? '');
  if (!/[./]/.test(name) && !existsSync(file)) {
    throw new UsageError(`unknown profile "${choice}"${suggestion(name, SHIPPED)}`);
  }
  const { value } = readYamlFile(file, profileFile);
  const { cost = false, tokens = false } = cliOf(value)?.adapter.reports ?? {};
  return { ...value, reportsCost: cost || value.readouts?.cost !== undefined, reportsTokens: tokens };
}

/** The command that prints the CLI's version, for a profile that names a tested one. */
export function versionCommand(profile: Profile, command: string[]): string[] | undefined {
  return profile.version && readCommand(command).aloneWithArgs(profile.version.args);
}

/** A warning if `printed`, the output of the version command, is not the version that the profile was tested with. */
export function untestedVersion({ name, version }: Profile, printed: string): string | undefined {
  const found = /\d+(\.\d+)+(-[\w.]+)?/.exec(printed)?.[0];
  if (!version || found === version.tested) return undefined;
  return `${name} ${found ?? 'of unknown version'} is untested; its profile was tested with ${version.tested}`;
}
