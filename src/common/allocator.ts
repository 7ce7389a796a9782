/** glibc keeps what a burst of work has freed, some 10 MB in each process. With these it gives that back. */
const LEAN = 'glibc.malloc.mmap_threshold=32768:glibc.malloc.trim_threshold=65536:glibc.malloc.top_pad=0';

/** For the server's own processes. glibc reads it only as a process starts, and the person's own tuning stands. */
export function withLeanAllocator(env: Record<string, string>): Record<string, string> {
  return { GLIBC_TUNABLES: LEAN, ...env };
}

/** Keeps that tuning from all that this process starts. */
export function forgetLeanAllocator(): void {
  if (process.env.GLIBC_TUNABLES === LEAN) delete process.env.GLIBC_TUNABLES;
}
