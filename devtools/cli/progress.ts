const CLEAR_LINE = "\r\x1b[K";

/** A status line on stderr. A run that is over quickly prints none, and a log file gets one every few seconds. */
export function createProgress(): { show(message: string): void; clear(): void } {
  const { stderr } = process;
  const interval = stderr.isTTY ? 200 : 5000;
  let due = performance.now() + interval;
  return {
    show(message) {
      if (performance.now() < due) return;
      due = performance.now() + interval;
      stderr.write(stderr.isTTY ? CLEAR_LINE + message : `${message}\n`);
    },
    clear() {
      if (stderr.isTTY) stderr.write(CLEAR_LINE);
    },
  };
}
