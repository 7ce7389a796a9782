// Stands in for re2js in `lesson hook`, of which it would be four fifths. Few calls have a pattern to test.
import { createRequire } from 'node:module';
import { packageFile } from '../src/package.ts';

export const RE2JS: object = new Proxy(
  {},
  { get: (_, key) => createRequire(import.meta.url)(packageFile('dist/re2js.cjs')).RE2JS[key] },
);
