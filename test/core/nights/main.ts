import { parseArgs } from 'node:util';
import { simulate } from './night.ts';
import { runNights } from './promises.ts';

// Usage: main.ts [--nights 10000] [--show SEED]. `--show` prints one night's journal.

const { values } = parseArgs({ options: { nights: { type: 'string', default: '10000' }, show: { type: 'string' } } });

if (values.show) {
  const { machine, name, runEnd } = simulate(Number(values.show));
  for (const { at, type, ...details } of machine.journal)
    console.log(new Date(at).toISOString().slice(8, 23), type, JSON.stringify(details).slice(0, 150));
  console.log(name, runEnd, machine.state.mark, machine.state.config.budget, { hooks: machine.hooks });
} else {
  const { broken } = runNights(0, Number(values.nights));
  const { user, system } = process.cpuUsage();
  console.log(JSON.stringify({ nights: Number(values.nights), cpuSeconds: (user + system) / 1e6, broken }, null, 2));
  process.exitCode = Object.keys(broken).length > 0 ? 1 : 0;
}
