import { readSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isInAgentsPane } from '../common/environment.ts';
import { errorCode, errorMessage, UserError } from '../common/errors.ts';
import { formatBytes, plainText } from '../common/text.ts';
import { answerHook, type HookPayload } from '../lessons/hook.ts';
import { readIndex } from '../lessons/index-file.ts';
import { findLessonProject } from '../lessons/workspace.ts';
import type { writeIndex } from '../lessons/write-index.ts';
import { packageFile } from '../package.ts';

// `kickmux lesson hook` starts for every tool call. It is built as a small file of its own, opens no stream, and loads
// the code that parses lessons and the config only when one of them has changed.

const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;

export interface HookOptions {
  dir?: string;
  config?: string;
  category?: string;
}

/** It never fails: the CLIs take a failing hook as a reason to block the prompt or the tool. */
export function runHook(options: HookOptions): void {
  let reply = {};
  try {
    const payload = parsePayload(readInput());
    // In an agent's pane, the server already delivers the lessons.
    if (!isInAgentsPane()) {
      const project = findLessonProject(options, typeof payload.cwd === 'string' ? payload.cwd : undefined);
      const indexer = (): { writeIndex: typeof writeIndex } =>
        createRequire(import.meta.url)(packageFile('dist/lesson-index.cjs'));
      reply = answerHook(
        project.root,
        payload,
        (events) => readIndex(project, events) ?? indexer().writeIndex(project),
        options.category,
      );
    }
  } catch (error) {
    writeSync(2, `kickmux: ${plainText(errorMessage(error))}\n`);
  }
  writeSync(1, `${JSON.stringify(reply)}\n`);
}

function readInput(): string {
  // Pages that are never written cost nothing.
  const buffer = Buffer.allocUnsafeSlow(MAX_PAYLOAD_BYTES + 1);
  for (let size = 0; size < buffer.length;) {
    try {
      const added = readSync(0, buffer, size, buffer.length - size, null);
      if (added === 0) return buffer.toString('utf8', 0, size);
      size += added;
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  throw new UserError(`standard input: over the limit of ${formatBytes(MAX_PAYLOAD_BYTES)}`);
}

function parsePayload(text: string): HookPayload {
  try {
    const payload = JSON.parse(text.trimStart());
    if (typeof payload.hook_event_name === 'string') return payload;
  } catch {}
  throw new UserError("standard input: expected a hook's JSON payload, with hook_event_name");
}
