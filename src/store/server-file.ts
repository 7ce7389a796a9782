import * as z from 'zod';
import type { Config } from '../config/schema.ts';
import type { AgentSpec } from '../core/agent/state.ts';
import type { Format } from './state-file.ts';
import { storedConfig, storedSpec } from './stored-config.ts';

/** What the server saves about itself. */
export interface SavedServer {
  /** The config that it last accepted. */
  config: Config;
  specs: AgentSpec[];
  configFile?: string;
  /** The config's agents have been started once. */
  launched: boolean;
  paused: boolean;
  clockOffset: number;
  /** By agent: the person has seen the turns that ended before this time. */
  seenUntil?: Record<string, number>;
}

export const SERVER_FORMAT: Format<SavedServer> = {
  migrations: [],
  schema: z.looseObject({
    config: storedConfig,
    specs: z.array(storedSpec).default([]),
    configFile: z.string().optional(),
    launched: z.boolean().default(false),
    paused: z.boolean().default(false),
    clockOffset: z.number().default(0),
    seenUntil: z.record(z.string(), z.number()).optional(),
  }),
};
