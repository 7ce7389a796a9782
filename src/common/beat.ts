import { SECOND } from './duration.ts';

const listeners = new Set<(beat: number) => void>();
let timer: NodeJS.Timeout | undefined;
let beats = 0;

/** Calls `listener` every second until the result is called. All share one timer, as waking costs more than most do. */
export function everySecond(listener: (beat: number) => void): () => void {
  if (listeners.size === 0) timer = setInterval(beat, SECOND).unref();
  listeners.add(listener);
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) clearInterval(timer);
  };
}

function beat(): void {
  beats++;
  // Apart, so that one that throws does not keep the rest from their turn.
  for (const listener of listeners) queueMicrotask(() => listeners.has(listener) && listener(beats));
}
