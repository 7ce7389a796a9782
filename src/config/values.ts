import * as z from 'zod';
import { DAY, parseDuration } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { firstLine } from '../common/text.ts';
import { splitCommand } from './command-line.ts';

// The kinds of value in kickmux's YAML files, each as loosely as people write it.
// `written` in a kind's metadata is its form in the JSON Schema.

// Most schemas are used once in a process, and compiling them costs more than it saves.
z.config({ jitless: true });

/** `giveUpAfter`, `give_up_after` and `GiveUpAfter` are one key. */
export function foldKey(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, '');
}

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A map with known keys. An empty one, or a key with no value, means the defaults. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  const spellings = new Map(known.map((key) => [foldKey(key), key]));
  return z.preprocess(
    (value, context) => {
      if (!isMap(value)) return value ?? {};
      const folded: Record<string, unknown> = {};
      for (const [written, entry] of Object.entries(value)) {
        const key = spellings.get(foldKey(written));
        if (!key) context.addIssue({ code: 'custom', path: [written], message: 'unknown key', params: { known } });
        else if (key in folded) context.addIssue({ code: 'custom', path: [written], message: 'is given twice' });
        else if (entry !== null) folded[key] = entry;
      }
      return folded;
    },
    z.strictObject(shape, { error: 'must be a map of keys and values' }),
  );
}

/** A section that may be left out altogether. */
export function defaults<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return section(shape).prefault({});
}

function shown(value: unknown): string {
  if (typeof value !== 'object') return JSON.stringify(firstLine(String(value), 40));
  return Array.isArray(value) ? 'a list' : 'a map';
}

/** A value read from its text by `parse`, which gives undefined for a wrong one. */
function scalar<Value>(
  written: z.ZodType,
  expected: string,
  parse: (text: string) => Value | undefined,
): z.ZodType<Value> {
  return z
    .unknown()
    .transform((value, context) => {
      const parsed = typeof value === 'object' || value === undefined ? undefined : parse(String(value).trim());
      if (parsed !== undefined) return parsed;
      context.addIssue({
        code: 'custom',
        message: value === undefined ? 'is required' : `must be ${expected}, not ${shown(value)}`,
      });
      return z.NEVER;
    })
    .meta({ written });
}

export function parseFlag(value: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(value)) return true;
  return /^(false|no|off)$/i.test(value) ? false : undefined;
}

export const flag: z.ZodType<boolean> = scalar(
  z.union([z.boolean(), z.enum(['yes', 'no', 'on', 'off'])]),
  'true or false',
  parseFlag,
);

export const text: z.ZodType<string> = z
  .preprocess(
    (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
    z
      .string({
        error: ({ input }) =>
          input === undefined ? 'is required' : input === null ? 'has no value' : 'must be text; put it in quotes',
      })
      .refine((value) => !value.includes('\0'), 'holds a NUL character'),
  )
  .meta({ written: z.union([z.string(), z.number(), z.boolean()]) });

export const filledText: z.ZodType<string> = text.refine((value) => value.trim() !== '', 'is empty');

export const variables: z.ZodType<Record<string, string>> = z.record(z.string().regex(/^[^=\0]+$/), text, {
  error: ({ code }) =>
    code === 'invalid_key' ? 'is not the name of a variable' : 'must be a map like { NAME: value }',
});

export function choice<const Word extends string>(...words: Word[]): z.ZodType<Word> {
  return scalar(z.enum(words), words.join(' or '), (value) => words.find((word) => word === value.toLowerCase()));
}

export const duration: z.ZodType<number> = scalar(
  z.string(),
  'a duration like 90s, 20m or 6h (at most 365d)',
  (value) => {
    const milliseconds = parseDuration(value);
    return milliseconds && milliseconds <= 365 * DAY ? milliseconds : undefined;
  },
);

export function count(least: number, most: number): z.ZodType<number> {
  return scalar(z.int().min(least).max(most), `a whole number from ${least} to ${most}`, (value) =>
    /^\d+$/.test(value) && Number(value) >= least && Number(value) <= most ? Number(value) : undefined,
  );
}

/** `70%` or `0.7`, as a fraction. */
export const fraction: z.ZodType<number> = scalar(
  z.union([z.string(), z.number()]),
  'a share like 70% or 0.7',
  (value) => {
    const [, amount, percent] = /^(\d*\.?\d+)\s*(%?)$/.exec(value) ?? [];
    const share = Number(amount) / (percent ? 100 : 1);
    return share <= 1 ? share : undefined;
  },
);

export const dollars: z.ZodType<number> = scalar(
  z.union([z.string(), z.number()]),
  'an amount in US dollars like 20 or $7.50',
  (value) => Number(/^\$?\s*(\d+(?:\.\d{1,2})?)\s*(?:usd)?$/i.exec(value)?.[1]) || undefined,
);

export const tokens: z.ZodType<number> = scalar(
  z.union([z.string(), z.int()]),
  'a number of tokens like 500k or 20M',
  (value) => {
    const [, amount, unit = ''] =
      /^(\d+(?:\.\d+)?)\s*([kmb]?)$/i.exec(value.replace(/[_,](?=\d{3}\b|\d{3}_)/g, '')) ?? [];
    return Math.round(Number(amount) * 1000 ** ['', 'k', 'm', 'b'].indexOf(unit.toLowerCase())) || undefined;
  },
);

/** A list, or one item standing for a list of one. */
export function list<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item))
    .meta({ written: z.union([z.array(item), item]) });
}

/** `false` switches a mechanism off. With `mainKey`, a lone duration stands for that key of a section. */
export function orOff<Value>(value: z.ZodType<Value>, mainKey?: string): z.ZodType<Value | false> {
  return z
    .unknown()
    .transform((written, context) => {
      const lone = typeof written !== 'object';
      if (lone && parseFlag(String(written)) === false) return false;
      const parsed = value.safeParse(lone && mainKey ? { [mainKey]: written } : written);
      for (const issue of parsed.error?.issues ?? []) context.addIssue({ ...issue });
      return parsed.data ?? z.NEVER;
    })
    .meta({ written: z.union([value, ...(mainKey ? [duration] : []), z.literal([false, 'off', 'no'])]) });
}

export const commandWords: z.ZodType<string[]> = z
  .union([z.string(), z.array(text)], {
    error: ({ input }) => (input === undefined ? 'is required' : 'must be a command line or a list of arguments'),
  })
  .transform((command, context) => {
    try {
      return splitCommand(command);
    } catch (error) {
      context.addIssue({ code: 'custom', message: errorMessage(error) });
      return z.NEVER;
    }
  });
