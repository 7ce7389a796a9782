import * as z from 'zod';
import { loadProfile, type Profile } from '../clis/profile.ts';
import { type AgentConfig, agentConfig, type Config, configSchema } from '../config/schema.ts';
import type { AgentSpec } from '../core/agent/state.ts';

// The config is stored as it was read. Keys that a later version adds get their defaults here.

/** Their value is one of several shapes, or the person's own map, so no default belongs inside it. */
const WHOLE_VALUES = new Set(['refresh', 'improve', 'env']);

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function withDefaults<Value>(defaults: Value, stored: unknown): Value {
  if (!isMap(defaults) || !isMap(stored)) return (stored ?? defaults) as Value;
  const filled = Object.entries(defaults).map(([key, value]) => [
    key,
    WHOLE_VALUES.has(key) ? (stored[key] ?? value) : withDefaults(value, stored[key]),
  ]);
  return { ...stored, ...Object.fromEntries(filled) };
}

export const storedAgentConfig: z.ZodType<AgentConfig> = z
  .looseObject({ command: z.array(z.string()).min(1) })
  .transform((stored) => withDefaults(agentConfig({ command: stored.command }), stored));

export const storedConfig: z.ZodType<Config> = z
  .looseObject({ agents: z.record(z.string(), storedAgentConfig).default({}) })
  .transform((stored) => withDefaults(configSchema.parse({}), stored));

export const specFields = {
  name: z.string().min(1),
  config: storedAgentConfig,
  profile: z.looseObject({ name: z.string() }).optional(),
  configured: z.boolean().default(false),
};

/** A shipped profile is that of this version. The person's own is as it was accepted, since an agent can edit its file. */
export function profileOf({ config, profile }: { config: AgentConfig; profile?: object }): Profile {
  const isOwn = /[./]/.test(config.profile ?? '');
  if (!isOwn) return loadProfile(config.profile, config.command, '/');
  return withDefaults(loadProfile('generic', config.command, '/'), profile);
}

export const storedSpec: z.ZodType<AgentSpec> = z
  .looseObject(specFields)
  .transform((spec) => ({ ...spec, profile: profileOf(spec) }));
