/** A program and its arguments. No shell runs it. */
export type Tool = [program: string, ...args: string[]];

/** Every process that kickmux starts carries this variable, and its children inherit it even through `setsid`. */
export const MARKER_VARIABLE: string = 'KICKMUX_LAUNCH';
export const MARKER: RegExp = new RegExp(`(?:^|[\\0 ])${MARKER_VARIABLE}=([\\w-]+)`);

export interface LiveProcess {
  pid: number;
  parent: number;
  /** The pid that leads its process group. */
  group: number;
  /** The pid that leads its session, where that can be told. */
  session: number | undefined;
  marker: string | undefined;
  command(): string;
}

/** All that differs between operating systems. */
export interface Platform {
  /** For a CLI whose own defaults go by the system. */
  name: 'linux' | 'darwin';
  listProcesses(): Promise<LiveProcess[]>;
  /** For a single look. It blocks, so nothing may call it in a loop. */
  listProcessesNow(): LiveProcess[];
  /** Those of these files that a process holds open for writing, as a server does its log. */
  filesBeingWritten(paths: string[]): Promise<string[]>;
  /** A path that leads to what a process has open, where the system has one. */
  descriptorFile(pid: number | 'self', descriptor: number): string | undefined;
  /** A process that has ended, and that no parent has collected. */
  isZombie(pid: number): boolean;
  /** Whether a folder's watcher tells a file that was renamed in from one that is being written. */
  reportsRenames: boolean;
  /** Keeps the machine awake until its standard input is closed, so it cannot outlive its parent. */
  awakeTool(env: NodeJS.ProcessEnv): Tool | undefined;
  /** Puts its standard input on the desktop's clipboard. */
  clipboardTool(env: NodeJS.ProcessEnv): Tool | undefined;
  /** Shows a notification on the desktop. */
  notificationTool(text: string, env: NodeJS.ProcessEnv): Tool | undefined;
}
