import type { Adapter, Place } from './adapter.ts';
import type { Candidate, Preflight } from './preflight.ts';

/** All that kickmux knows of one CLI, beside the `profile.yaml` in the same folder. */
export interface Cli {
  title: string;
  /** The command that `init` writes. */
  command: string;
  /** Other names under which a command may start it, such as its npm package. */
  aliases?: string[];
  adapter: Adapter;
  checks: Preflight;
  /** The CLI's own rule that keeps its agent from reading a file unasked, if there is one. */
  ruleAgainstReading?(file: string, candidate: Candidate): string | undefined;
  /** The files in which the user may have hooks of their own. */
  hookFiles?(place: Place): string[];
}
