import { join } from 'node:path';
import { projectStateFolder } from '../common/project-state.ts';

export const backlogsFolder = (root: string): string => join(projectStateFolder(root), 'backlogs');
