import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { type Diagnosis, ok, problem, upwards, warning } from '../clis/preflight.ts';
import { errorMessage } from '../common/errors.ts';
import { serverPaths } from '../common/server-paths.ts';
import { firstLine, formatBytes } from '../common/text.ts';
import { OLDEST_NODE } from '../package.ts';

/** The journal alone may grow to half of this. */
const LOW_DISK_BYTES = 512 * 1024 * 1024;

export async function examineMachine(root: string): Promise<Diagnosis[]> {
  return [await terminalDiagnosis(), ...folderDiagnoses(root)];
}

async function terminalDiagnosis(): Promise<Diagnosis> {
  try {
    const { spawn } = await import('node-pty');
    await new Promise((resolve) => spawn('/bin/sh', ['-c', ':'], {}).onExit(resolve));
    return ok(`terminals open, on Node ${process.versions.node}; kickmux needs Node ${OLDEST_NODE} or later`);
  } catch (error) {
    return problem(
      `no terminal can be opened: ${firstLine(errorMessage(error), 200)}`,
      'install kickmux again; on a system without glibc, set npm_config_build_from_source=true',
    );
  }
}

function folderDiagnoses(root: string): Diagnosis[] {
  try {
    return [root, serverPaths(root).state].map((folder) => {
      const existing = upwards(folder).find(existsSync) ?? folder;
      accessSync(existing, constants.W_OK);
      const { bavail, bsize } = statfsSync(existing);
      return bavail * bsize < LOW_DISK_BYTES
        ? warning(`only ${formatBytes(bavail * bsize)} are free for ${folder}`, 'make room')
        : ok(`${folder} can be written`);
    });
  } catch (error) {
    return [problem(errorMessage(error), 'mend that folder; XDG_STATE_HOME and KICKMUX_RUNTIME_DIR name others')];
  }
}
