import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../src/store/redact.ts';

function knowing(env: Record<string, string>) {
  const redactor = new Redactor();
  redactor.learn(env);
  return redactor;
}

test('no long piece of a secret is left, however it was cut, wrapped or escaped', () => {
  const secret = fc.uint8Array({ minLength: 24, maxLength: 600 }).map((bytes) => `/${bytes.toBase64()}`);
  fc.assert(
    fc.property(secret, fc.nat(20), fc.nat(20), fc.integer({ min: 16, max: 80 }), (value, front, back, width) => {
      const cut = value.slice(front, value.length - back);
      const wrapped = cut.replace(new RegExp(`.{${width}}`, 'g'), '$&\n');
      const redactor = knowing({ SESSION_TOKEN: `${value}\n` });
      for (const text of [cut, wrapped, JSON.stringify(wrapped)])
        for (const [piece] of redactor.redact(`got ${text} here`).matchAll(/\S{16}/g))
          expect(value).not.toContain(piece);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a private key goes whether or not it is known, and nested details are covered', () => {
  const key =
    '-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\nQQ==\n-----END OPENSSH PRIVATE KEY-----';
  for (const redactor of [knowing({}), knowing({ DEPLOY_KEY: `${key}\n` })])
    expect(redactor.redactAll({ lines: [`key ${key}.`], count: 1 })).toEqual({ lines: ['key [redacted].'], count: 1 });
});

test('a short secret goes whole or cut, and paths and addresses stay', () => {
  const redactor = knowing({
    DB_PASSWORD: 'hunter2hunter2',
    SSH_KEY: '/tmp/some/long/folder/id',
    TOKEN_URL: 'https://login.example.com/token',
  });
  expect(redactor.redact('hunter2hunter2, hunter2hun…')).toBe('[redacted], [redacted]…');
  const plain = 'see /tmp/some/long/folder/id and https://login.example.com/help';
  expect(redactor.redact(plain)).toBe(plain);
});
