import { writeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { ON_TESTED_NODE } from './tested-node.ts';

// A keystroke and its echo cross four descriptors, and Node's stream machinery would cost more than all the rest.

const sharedBuffer = Buffer.allocUnsafe(64 * 1024);

/** Hands each chunk to `listener` as it is read, with no buffering or decoding. Its bytes last only for that call. */
export function readDirectly(stream: Readable, listener: (chunk: Buffer) => void): void {
  const { _handle: handle } = stream as { _handle?: { useUserBuffer(buffer: Buffer): void } | null };
  if (!ON_TESTED_NODE || !(stream instanceof Socket) || !handle) {
    stream.on('data', (chunk: Buffer | string) => listener(typeof chunk === 'string' ? Buffer.from(chunk) : chunk));
    return;
  }
  for (let early = stream.read(); early; early = stream.read()) listener(Buffer.from(early));
  // This is a socket's `onread` option, which Node takes only as the socket is made.
  const field = (name: string): symbol =>
    Object.getOwnPropertySymbols(stream).find(({ description }) => description === name) as symbol;
  Reflect.set(stream, field('kBuffer'), sharedBuffer);
  Reflect.set(stream, field('kBufferCb'), (length: number): boolean => {
    listener(sharedBuffer.subarray(0, length));
    return !stream.isPaused();
  });
  handle.useUserBuffer(sharedBuffer);
  stream.resume();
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
