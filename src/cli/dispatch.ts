import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { findProject } from '../common/project.ts';
import { keeperPid, serverPaths } from '../common/server-paths.ts';
import { packageFile } from '../package.ts';
import { QUICK_COMMANDS } from './quick-commands.ts';
import { readCommandLine } from './words.ts';

// This is built as one CommonJS file, because Node's module loader takes longer to start than
// these commands take to run. Everything else is handed to main.ts.

const words = process.argv.slice(2);
const name = words[0]?.startsWith('-') || readCommandLine(words).asksAbout ? undefined : words[0];

if (name && Object.hasOwn(QUICK_COMMANDS, name)) {
  const { load } = QUICK_COMMANDS[name as keyof typeof QUICK_COMMANDS];
  void import('./execute.ts').then(({ executeAlone }) => executeAlone(words, load));
} else if (name === 'lesson' || name === 'task') createRequire(import.meta.url)(packageFile(`dist/quick-${name}.cjs`));
else if (name === 'log' || name === 'report') createRequire(import.meta.url)(packageFile('dist/quick-records.cjs'));
else if (words.length === 0 && serverRuns())
  void import('./precompiled.ts').then(({ runPrecompiled }) => runPrecompiled(packageFile('dist/quick-attach.body')));
else void import(pathToFileURL(packageFile('dist/kickmux.js')).href);

function serverRuns(): boolean {
  try {
    return keeperPid(serverPaths(findProject().root)) !== undefined;
  } catch {
    // main.ts will meet the same fault, and say what it is.
    return false;
  }
}
