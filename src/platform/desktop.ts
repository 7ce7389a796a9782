import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { platform } from './current.ts';
import type { Platform, Tool } from './platform.ts';

/** Terminals that turn an escape sequence into a notification. macOS's own Terminal is not one. */
const NOTIFYING_TERMINALS = /iTerm|ghostty|WezTerm|kitty|rxvt|foot/i;

/** The clipboard, notifications and sleep of the machine. A tool that is missing or fails is passed over. */
export class Desktop {
  private readonly system: Platform;
  private readonly env: NodeJS.ProcessEnv;

  constructor(system: Platform = platform, env: NodeJS.ProcessEnv = process.env) {
    this.system = system;
    this.env = env;
  }

  /** Over SSH the person sits at another desktop, which only their terminal reaches. */
  private get isRemote(): boolean {
    return Boolean(this.env.SSH_CONNECTION || this.env.SSH_TTY);
  }

  copy(bytes: Buffer): void {
    if (!this.isRemote) this.start(this.system.clipboardTool(this.env))?.end(bytes);
  }

  /** False if it is left to the terminal. */
  notify(text: string): boolean {
    const { TERM, TERM_PROGRAM, KONSOLE_VERSION } = this.env;
    if (this.isRemote || KONSOLE_VERSION || NOTIFYING_TERMINALS.test(`${TERM} ${TERM_PROGRAM}`)) return false;
    return this.start(this.system.notificationTool(text, this.env))?.end() !== undefined;
  }

  /** Keeps the machine from sleeping until the result is disposed of, or this process ends. */
  stayAwake(): Disposable {
    const input = this.start(this.system.awakeTool(this.env));
    return { [Symbol.dispose]: () => input?.destroy() };
  }

  private start(tool: Tool | undefined): Writable | undefined {
    if (!tool) return undefined;
    const [program, ...args] = tool;
    const child = spawn(program, args, {
      env: this.env,
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    child.on('error', () => {}).unref();
    return child.pid ? (child.stdin as Socket).on('error', () => {}).unref() : undefined;
  }
}
