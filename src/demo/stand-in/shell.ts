import { spawn } from 'node:child_process';

export interface ToolOutput {
  stdout: string;
  stderr: string;
  code: number | null;
}

export function runShell(command: string, input: string = '', signal?: AbortSignal): Promise<ToolOutput> {
  return new Promise((resolve) => {
    const child = spawn(command, { shell: true, signal });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] += text;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    child.on('error', () => resolve({ ...output, code: null })).on('close', (code) => resolve({ ...output, code }));
  });
}
