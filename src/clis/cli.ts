import type { Adapter, Place } from './adapter.ts';
import type { Preflight } from './preflight.ts';

/** All that kickmux knows of one CLI, beside the `profile.yaml` in the same folder. */
export interface Cli {
  title: string;
  /** The command that `init` writes. */
  command: string;
  /** Other names under which a command may start it, such as its npm package. */
  aliases?: string[];
  adapter: Adapter;
  checks: Preflight;
  /** The files in which the user may have hooks of their own. */
  hookFiles?(place: Place): string[];
}
