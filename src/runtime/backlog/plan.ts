import type { TasksConfig } from '../../config/tasks.ts';
import type { AgentSpec } from '../../core/agent/state.ts';

export type Role = 'worker' | 'reviewer';

/** An accepted `tasks:` section. With `only`, the ids of the tasks that a run is for. */
export type BacklogPlan = TasksConfig<AgentSpec> & { only?: string[] | undefined };
