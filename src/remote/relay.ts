import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { warn } from '../cli/helpers.ts';
import { greet } from '../protocol/dial.ts';
import type { Peer } from '../protocol/peer.ts';
import { Ssh, type SshTarget } from './ssh.ts';

/** The screen's `connect`. The first call starts the agents; later ones only rejoin them, and ask for no password. */
export function connectOverSsh(target: SshTarget, words: string[]): () => Promise<Peer> {
  let first = true;
  return async () => {
    const ssh = new Ssh(target, { words, relay: first ? 'start' : 'rejoin' }, { stdin: 'pipe', unattended: !first });
    ssh.showsErrors = false;
    const stream = streamOf(ssh);
    try {
      const peer = await greet(stream);
      // Such as one agent of several that could not start.
      if (first) for (const line of ssh.warnings()) warn(line);
      first = false;
      return peer;
    } catch (error) {
      const code = await ssh.exited;
      throw ssh.child.killed ? error : ssh.failure(code);
    }
  };
}

function streamOf({ child, output, exited }: Ssh): Duplex {
  const input = child.stdin as Socket;
  const stream = new Duplex({
    read: () => output.resume(),
    write: (chunk, _encoding, done) => input.write(chunk, () => done()),
    // The stream outlasts ssh, whose exit code and last words say what went wrong.
    final: (done) => void exited.then(() => done()),
    destroy(error, done) {
      if (child.exitCode === null) child.kill();
      done(error);
    },
  });
  output.on('data', (chunk) => stream.push(chunk) || output.pause()).on('end', () => stream.push(null));
  return stream;
}
