import { formatDuration } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { firstLine } from '../common/text.ts';
import type { TabConfig } from '../config/schema.ts';
import { Redactor } from '../store/redact.ts';
import type { Exchange, Job } from './backend.ts';
import { askCommand } from './command.ts';

const LONGEST_TIMER = 2 ** 31 - 1;

type Consultation = Job & { cwd: string; marker: string; earlier: Exchange[] };

/** Puts one question to a tab's back end, within its time limit. A failure's message is one line with no secret. */
export async function consult(config: TabConfig, job: Consultation): Promise<string> {
  const stop = new AbortController();
  const timer = setTimeout(
    () => stop.abort(new DOMException('timed out', 'TimeoutError')),
    Math.min(config.timeout, LONGEST_TIMER),
  );
  job.signal.addEventListener('abort', () => stop.abort());
  try {
    const answer = await askBackend(config, { ...job, signal: stop.signal });
    if (!answer.trim()) throw new Error('the answer was empty');
    return answer;
  } catch (error) {
    if (stop.signal.aborted) throw new Error(`timed out after ${formatDuration(config.timeout)}`);
    // Servers and programs echo keys in their errors, and this one goes to the asker and the journal.
    const redactor = new Redactor();
    redactor.learn({ ...job.env, TAB_KEY: job.env[config.openai?.apiKeyEnv ?? ''] });
    const reason = redactor.redact(errorMessage(error));
    throw new Error(firstLine(reason.replace(/\s+/g, ' '), 400));
  } finally {
    clearTimeout(timer);
  }
}

async function askBackend({ openai, command = [] }: TabConfig, job: Consultation): Promise<string> {
  if (!openai) return askCommand(command, job);
  const { askOpenAi } = await import('./openai.ts');
  // The SDK does not look at the signal while it sleeps before a retry.
  const aborted = new Promise<never>((_, reject) => job.signal.addEventListener('abort', reject));
  return Promise.race([askOpenAi(openai, job), aborted]);
}
