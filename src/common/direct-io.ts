import { writeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { ON_TESTED_NODE } from './tested-node.ts';

// A keystroke and its echo cross four descriptors, and Node's stream machinery would cost more than all the rest.

/** Hands each chunk to `listener` as it is read, with no buffering or decoding. */
export function readDirectly(stream: Readable, listener: (chunk: Buffer) => void): void {
  if (!ON_TESTED_NODE || !(stream instanceof Socket)) {
    stream.on('data', (chunk: Buffer | string) => listener(typeof chunk === 'string' ? Buffer.from(chunk) : chunk));
    return;
  }
  for (let early = stream.read(); early; early = stream.read()) listener(Buffer.from(early));
  stream.push = (chunk: Buffer | null): boolean => {
    if (chunk === null) return Socket.prototype.push.call(stream, null);
    listener(chunk);
    return !stream.isPaused();
  };
  // The stream has seen no chunk, so it would not ask for more after a pause.
  stream.on('resume', () => stream._read(0)).resume();
}

/** Writes what the descriptor takes at once. The stream gets the rest, and reports any error. */
export function writeDirectly(stream: Writable, text: string): void {
  const descriptor = (stream as { _handle?: { fd: number } | null })._handle?.fd ?? -1;
  let written = 0;
  if (ON_TESTED_NODE && descriptor >= 0 && stream.writableLength === 0) {
    try {
      written = writeSync(descriptor, text);
    } catch {}
  }
  if (written < Buffer.byteLength(text)) stream.write(written ? Buffer.from(text).subarray(written) : text);
}
