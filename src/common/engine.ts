import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { ON_TESTED_NODE } from './tested-node.ts';

const STARTED_AFTER_MS = 1500;

/** Sets V8 up for a process that lives all night and mostly answers single keys. */
export function tuneEngine(): void {
  if (!ON_TESTED_NODE) return;
  // The young generation would grow to 32 MB under one flood of output, and stay so.
  setFlagsFromString('--semi-space-growth-factor=1');
  // With memory to spare, garbage would reach three times the live heap before it is collected.
  setFlagsFromString('--heap-growing-percent=50');
  // Code that runs once for each key would otherwise stay interpreted for thousands of keys.
  setFlagsFromString('--no-baseline-batch-compilation');
  setTimeout(releaseStartUpMemory, STARTED_AFTER_MS).unref();
}

/** Loading the code leaves a young generation of up to 16 MB, which only this kind of collection gives back. */
function releaseStartUpMemory(): void {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')({ type: 'major', execution: 'sync', flavor: 'last-resort' });
}
