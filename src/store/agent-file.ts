import { hash } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { errorMessage } from '../common/errors.ts';
import { randomId } from '../common/ids.ts';
import type { ServerPaths } from '../common/server-paths.ts';
import type { SavedAgent } from '../core/agent/state.ts';
import { completeMemory } from '../core/rules/supervise.ts';
import { MESSAGE_KINDS } from '../protocol/events.ts';
import { AGENT_MIGRATIONS } from './agent-migrations.ts';
import { type Format, readState, writeState } from './state-file.ts';
import { profileOf, specFields } from './stored-config.ts';

export type StoredAgent = SavedAgent & { readonly savedAt: number };

const text = z.string();
const texts = z.array(text).default([]);
const zero = z.number().default(0);
const no = z.boolean().default(false);
const exit = z.object({ code: z.number(), reason: text.default(''), byPerson: no, finished: no, checkFailed: no });
const phase = z.discriminatedUnion('phase', [
  z.object({ phase: z.literal('starting'), reason: text, revival: text.optional() }),
  z.object({ phase: z.literal('running') }),
  z.object({ phase: z.literal('handingOver'), reason: text, stop: text.optional() }),
  z.object({ phase: z.literal('exited'), exit }),
  z.object({ phase: z.literal('retired'), exit }),
]);
const usage = z.object({ cost: z.number().optional(), tokens: z.number().optional() }).default({});
const conversation = z.looseObject({ id: text, transcript: text.optional() }).optional();

const schema: z.ZodType<StoredAgent> = z
  .looseObject({
    ...specFields,
    savedAt: zero,
    addedAt: zero,
    slot: text.optional(),
    cwd: text.default(''),
    lifecycle: z
      .union([phase, z.object({ phase: z.literal('suspended'), was: phase }), z.object({ phase: z.literal('closed') })])
      .default({ phase: 'running' }),
    launchId: text.optional(),
    wasEverReady: no,
    instructions: z.array(z.looseObject({ text })).default([]),
    automode: z.object({ switched: z.boolean().optional(), flagged: z.boolean().optional() }).default({}),
    mark: z
      .union([
        z.looseObject({ kind: z.literal('stalled'), reason: text }),
        z.looseObject({ kind: z.enum(['done', 'blocked']), reason: text, at: zero }),
      ])
      .nullable()
      .default(null),
    check: z
      .object({
        phase: z.enum(['due', 'preparing', 'running']),
        id: text,
        claim: text,
        voided: zero,
        changedBefore: texts,
        changed: texts,
        overtaken: z.boolean().optional(),
      })
      .optional(),
    protectedFiles: z.record(text, text).optional(),
    work: z
      .object({
        tree: text.optional(),
        progress: zero,
        seen: z.array(z.number()).default([]),
        byproducts: texts,
        suspects: texts,
      })
      .prefault({}),
    spent: z
      .object({
        time: zero,
        countingSince: z.number().nullable().default(null),
        wakeups: zero,
        asks: zero,
        cost: zero,
        tokens: zero,
      })
      .prefault({}),
    usage,
    launchUsage: usage,
    context: z
      .looseObject({
        id: text.default(() => randomId()),
        startedAt: zero,
        inTurn: no,
        compactions: zero,
        restartAsked: no,
        conversation,
        lessons: z
          .looseObject({
            session: text,
            shown: texts,
            bytes: zero,
            arms: z.array(z.tuple([text, z.enum(['shown', 'withheld'])])).default([]),
            fired: texts,
          })
          .optional(),
        handoff: z.looseObject({ text, writtenAt: zero, archive: text, addenda: texts }).optional(),
      })
      .prefault({}),
    rules: z.record(text, z.looseObject({}).optional()).default({}).transform(completeMemory),
    messages: z.array(z.looseObject({ id: text, kind: z.enum(MESSAGE_KINDS), text, wakes: z.boolean() })).default([]),
    sources: texts,
  })
  .transform((agent) => ({ ...agent, slot: agent.slot ?? agent.name, profile: profileOf(agent) }));

const FORMAT: Format<StoredAgent> = { migrations: AGENT_MIGRATIONS, schema };

/** Some file systems take `Dev` and `dev`, or two spellings of an accent, for one name. */
function fileOf(paths: ServerPaths, name: string): string {
  const stem = /^[a-z0-9_-]+$/.test(name) ? name : `${name}.${hash('sha256', name).slice(0, 8)}`;
  return join(paths.state, 'agents', `${stem}.json`);
}

export function writeAgent(paths: ServerPaths, agent: SavedAgent, savedAt: number): void {
  writeState(fileOf(paths, agent.name), FORMAT, { ...agent, savedAt });
}

export function readAgent(paths: ServerPaths, name: string, tell: (problem: string) => void): StoredAgent | undefined {
  return readState(fileOf(paths, name), FORMAT, tell);
}

export function removeAgent(paths: ServerPaths, name: string): void {
  rmSync(fileOf(paths, name), { force: true });
}

/** In the order of the agent bar. A file that cannot be read stops no other, and `tell` hears of it. */
export function storedAgents(paths: ServerPaths, tell: (problem: string) => void): StoredAgent[] {
  const folder = join(paths.state, 'agents');
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return files
    .flatMap((name) => {
      try {
        const agent = readState(join(folder, name), FORMAT, tell);
        if (agent) renameSync(join(folder, name), fileOf(paths, agent.name));
        return agent ?? [];
      } catch (error) {
        tell(errorMessage(error));
        return [];
      }
    })
    .sort((one, other) => one.addedAt - other.addedAt);
}
