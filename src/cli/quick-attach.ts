import { findProject } from '../common/project.ts';
import { startAndAttach } from './attach.ts';
import { execute } from './execute.ts';

// Bare `kickmux` where a server runs, as one file that precompiled.ts can run.

await execute(() => startAndAttach(findProject(), []));
