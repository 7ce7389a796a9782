import { Duplex } from 'node:stream';

/** Two ends of a connection inside one process. As on a socket, nothing arrives before the writer has returned. */
export function streamPair(): [Duplex, Duplex] {
  const end = (other: () => Duplex): Duplex =>
    new Duplex({
      read(): void {},
      write(chunk, _encoding, done): void {
        queueMicrotask(() => other().push(chunk));
        done();
      },
      destroy(error, done): void {
        queueMicrotask(() => other().destroy());
        done(error);
      },
    });
  const pair: [Duplex, Duplex] = [end(() => pair[1]), end(() => pair[0])];
  return pair;
}
