import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/**
 * Runs a bundle from saved bytecode. Node's compile cache keeps none for a function that has yet to run, and
 * compiling React and Ink as they go would be two fifths of an attach.
 */
export function runPrecompiled(bundle: string): void {
  // V8 tells one source from another only by its length.
  const saved = join(dirname(bundle), 'compiled', `${basename(bundle)}-${statSync(bundle).ctimeMs}`);
  const source = `(async function (require, __filename) {${readFileSync(bundle, 'utf8')}\n})`;
  const cachedData = existsSync(saved) ? readFileSync(saved) : undefined;
  const script = new Script(source, { filename: bundle, cachedData });
  if (!cachedData || script.cachedDataRejected) saveBytecode(source, saved);
  script.runInThisContext()(createRequire(bundle), bundle);
}

function saveBytecode(source: string, path: string): void {
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    // Fails before the compiling, where the package belongs to another user.
    writeFileSync(draft, '');
    setFlagsFromString('--no-lazy');
    const script = new Script(source);
    setFlagsFromString('--lazy');
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, path);
  } catch {
    // It only saves time.
  }
}
