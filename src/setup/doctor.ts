import { relative } from 'node:path';
import { type Diagnosis, ok, problem, warning } from '../clis/preflight.ts';
import { errorMessage } from '../common/errors.ts';
import type { Project } from '../common/project.ts';
import { plural } from '../common/text.ts';
import type { Config, TabConfig } from '../config/schema.ts';
import { checkLessons } from '../lessons/check.ts';
import { doublingHooks } from '../lessons/doubling.ts';
import { type AcceptedConfig, acceptConfig } from '../runtime/accept-config.ts';
import { examineAgent } from './examine-agent.ts';
import { backlogAgents, examineBacklog } from './examine-backlog.ts';
import { examineCommand } from './examine-command.ts';
import { examineMachine } from './examine-machine.ts';

export interface DoctorSection {
  subject: string;
  diagnoses: Diagnosis[];
}

/** Looks at everything that a night depends on. It changes nothing, and starts the agents' CLIs only if `live`. */
export async function examine({ root, configFile }: Project, live: boolean): Promise<DoctorSection[]> {
  const machine = { subject: 'this machine', diagnoses: await examineMachine(root) };
  const subject = configFile ? relative(root, configFile) : 'kickmux.yaml';
  let accepted: AcceptedConfig;
  try {
    accepted = acceptConfig(root, configFile);
  } catch (error) {
    return [machine, { subject, diagnoses: [problem(errorMessage(error), 'correct that line')] }];
  }
  const { config } = accepted;
  const specs = [...accepted.specs, ...backlogAgents(root, config)];
  const sectionOf = async (spec: AcceptedConfig['specs'][number]): Promise<DoctorSection> => ({
    subject: `agent ${spec.name}`,
    diagnoses: await examineAgent(root, spec, live),
  });
  // CLIs that start together slow each other down.
  const agents = live ? Array.fromAsync(specs, sectionOf) : Promise.all(specs.map(sectionOf));
  return [
    machine,
    {
      subject,
      diagnoses: configFile ? configDiagnoses(root, config) : [problem(`${root} has none`, 'run `kickmux init`')],
    },
    ...(await agents),
    ...(config.tasks ? [{ subject: 'backlog', diagnoses: await examineBacklog(root, config.tasks) }] : []),
    ...Object.entries(config.tabs).map(([name, tab]) => ({
      subject: `tab ${name}`,
      diagnoses: tabDiagnoses(root, name, tab, config),
    })),
    { subject: 'lessons', diagnoses: lessonDiagnoses(root, config) },
  ];
}

function configDiagnoses(root: string, { agents, notify, tasks }: Config): Diagnosis[] {
  const count = Object.keys(agents).length;
  return [
    count > 0 || tasks
      ? ok(`it is valid, and names ${plural(count, 'agent')}${tasks ? ' and a backlog' : ''}`)
      : warning('it names no agent', 'add one under agents:'),
    ...[...new Set(Object.values(agents).flatMap(({ peers }) => peers))]
      .filter((peer) => !Object.hasOwn(agents, peer))
      .map((peer) =>
        warning(`no agent is named "${peer}", which peers: lists`, 'correct it, or start it with `kickmux add`'),
      ),
    ...(notify.command ? [examineCommand('notify.command', notify.command, root)] : []),
  ];
}

function tabDiagnoses(
  root: string,
  name: string,
  { openai, command }: TabConfig,
  { agents, tasks }: Config,
): Diagnosis[] {
  const used = [...Object.values(agents), tasks?.worker, tasks?.reviewer].some((agent) => agent?.tabs.includes(name));
  const unused = used ? [] : [warning('no agent may ask it', `list ${name} under an agent's tabs:`)];
  if (command) return [examineCommand('its command', command, root), ...unused];
  if (!openai) return [ok('your own bridge serves it'), ...unused];
  const { apiKeyEnv } = openai;
  const key = process.env[apiKeyEnv]
    ? ok(`${apiKeyEnv} is set`)
    : problem(`${apiKeyEnv} is not set`, `export ${apiKeyEnv}`);
  return [key, ...unused];
}

function lessonDiagnoses(root: string, config: Config): Diagnosis[] {
  const { catalog, findings } = checkLessons(root, config.lessons);
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const found = `${plural(catalog.lessons.length, 'lesson')} of your own`;
  return [
    errors > 0 ? warning(`${found}, with ${plural(errors, 'error')}`, 'run `kickmux lesson check`') : ok(found),
    ...doublingHooks(root).map((file) =>
      warning(`${file} runs gptme's match-lessons.py, so lessons would arrive twice`, 'remove that hook'),
    ),
  ];
}
