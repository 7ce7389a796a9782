import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export type Step =
  | { say: string }
  | { think: number }
  | { run: string }
  | { dialog: string }
  | { question: string; choices: string[] }
  | { background: string }
  | { context: number }
  | { cost: number }
  | { limit: string }
  | { error: string }
  | { compact: true }
  | { exit: number }
  | { hang: true }
  | { repeat: number; steps: Step[] };

export interface Rule {
  when: string;
  /** Counted across the agent's launches, so a restart does not replay the rule. */
  times?: number;
  steps: Step[];
}

/** What the stand-in does in place of asking a model. */
export class Script {
  private readonly rules: Rule[];
  private readonly usesFile: string;

  constructor(file: string | undefined, stateFolder: string) {
    this.rules = file ? JSON.parse(readFileSync(file, 'utf8')).rules : [];
    const owner = `${resolve(file ?? '')} ${process.env.KICKMUX_AGENT}`;
    this.usesFile = join(stateFolder, `stand-in-${createHash('sha256').update(owner).digest('hex').slice(0, 12)}`);
  }

  /** The steps of the first rule that matches and is not used up. */
  stepsFor(text: string): Step[] | undefined {
    const uses = existsSync(this.usesFile) ? readFileSync(this.usesFile, 'utf8').split('\n').slice(0, -1) : [];
    const index = this.rules.findIndex(
      ({ when, times = Infinity }, position) =>
        uses.filter((used) => Number(used) === position).length < times && new RegExp(when, 's').test(text),
    );
    if (this.rules[index]?.times) appendFileSync(this.usesFile, `${index}\n`);
    return this.rules[index]?.steps;
  }
}
