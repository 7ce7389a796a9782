import { fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../package.ts';

/**
 * Lets a process that runs for hours load the rest of its code after the package has been replaced. An open file
 * outlives its name, and costs no memory until it is read.
 */
export function holdOwnCode(): void {
  const folder = packageFile('dist/');
  const names = readdirSync(folder).filter((name) => name.endsWith('.js'));
  const held = new Map(names.map((name) => [pathToFileURL(folder + name).href, openSync(folder + name, 'r')]));
  registerHooks({
    resolve(specifier, context, next) {
      const url = specifier.startsWith('./') ? URL.parse(specifier, context.parentURL)?.href : undefined;
      return url && held.has(url) ? { url, shortCircuit: true } : next(specifier, context);
    },
    load(url, context, next) {
      const descriptor = held.get(url);
      if (descriptor === undefined) return next(url, context);
      const source = Buffer.alloc(fstatSync(descriptor).size);
      readSync(descriptor, source, 0, source.length, 0);
      return { format: 'module', source, shortCircuit: true };
    },
  });
}
