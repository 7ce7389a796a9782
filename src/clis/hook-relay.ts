import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';

// A command hook: passes the payload on stdin to the server and prints its reply. It runs for every tool call, so it
// speaks HTTP over a bare socket (loading node:http costs more than the exchange), and it always exits 0.

const PATIENCE_MS = 2000;

const quit = (): never => process.exit(0);
process.on('uncaughtException', quit);
const patience = setTimeout(quit, PATIENCE_MS);

const payload = readFileSync(0);
const { KICKMUX_HOOK_PORT: port, KICKMUX_LAUNCH: token } = process.env;
const chunks: Buffer[] = [];
const socket = connect(Number(port), '127.0.0.1');
socket.write(`POST / HTTP/1.0\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${payload.length}\r\n\r\n`);
socket.write(payload);
// A server that has sent the head of its reply may hold the rest, as for a dialog that the person is to answer.
socket.once('data', () => clearTimeout(patience));
socket.on('data', (chunk: Buffer) => chunks.push(chunk));
socket.on('end', () => {
  const [head = '', body = ''] = Buffer.concat(chunks).toString().split('\r\n\r\n');
  if (/^HTTP\S+ 200/.test(head)) writeFileSync(1, body);
  quit();
});
