// Timers for the program's threads. See src/platform/browser/thread.rs.

const MAX_TIMEOUT = 2 ** 31 - 1;

const wakeful = new Set<() => void>();

// A timeout of 0 takes 4 ms once it is nested, and a message does not.
const channel = new MessageChannel();
const due: (() => void)[] = [];
channel.port1.onmessage = () => due.shift()?.();

export function pause(milliseconds: number, wakes: boolean): Promise<void> {
  return new Promise((resolve) => {
    if (milliseconds <= 0) {
      due.push(resolve);
      return channel.port2.postMessage(null);
    }
    const end = (): void => {
      clearTimeout(timer);
      wakeful.delete(end);
      resolve();
    };
    const timer = setTimeout(end, Math.min(Math.ceil(milliseconds), MAX_TIMEOUT));
    if (wakes) wakeful.add(end);
  });
}

export function wake(): void {
  wakeful.forEach((end) => end());
}
