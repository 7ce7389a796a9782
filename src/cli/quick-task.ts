import { define } from './commands/task.ts';
import { executeAlone } from './execute.ts';

// `kickmux task` as a CommonJS file of its own, which starts sooner than the module loader.

void executeAlone(process.argv.slice(2), async () => ({ define }));
