import { expect, it } from 'vitest';
import { UsageError } from '../src/common/errors.ts';
import { Peer } from '../src/protocol/peer.ts';
import { streamPair } from '../src/protocol/stream-pair.ts';

function connected() {
  const [near, far] = streamPair();
  return { near, far, client: new Peer(near), server: new Peer(far) };
}

it("carries a result, and an error's exit code", async () => {
  const { client, server } = connected();
  server.handle('pause', ({ on }) => {
    if (on === undefined) throw new UsageError('which?');
    return { on };
  });
  expect(await client.call('pause', { on: true })).toEqual({ on: true });
  await expect(client.call('pause', {})).rejects.toMatchObject({ message: 'which?', exitCode: 2 });
  await expect(client.call('down', null)).rejects.toMatchObject({ message: /no method/, exitCode: 1 });
});

it('reads a message that is cut inside a character', async () => {
  const { near, client } = connected();
  const heard = new Promise((resolve) => client.on('notFound', resolve));
  for (const byte of Buffer.from('{"method":"notFound","params":{"text":"漢"}}\n')) near.push(Buffer.of(byte));
  expect(await heard).toEqual({ text: '漢' });
});

it.each(['not json', 'null'])('ends the connection and its open calls on the line "%s"', async (line) => {
  const { near, client, server } = connected();
  server.handle('down', () => new Promise(() => {}));
  const call = client.call('down', null);
  near.write(`${line}\n`);
  await expect(call).rejects.toThrow('lost the connection');
  await server.closed;
});
