import { executeAlone } from './execute.ts';

// `kickmux log` and `kickmux report` as a CommonJS file of their own, which starts sooner than the module loader.

const words = process.argv.slice(2);
void executeAlone(words, () => (words[0] === 'log' ? import('./commands/log.ts') : import('./commands/report.ts')));
