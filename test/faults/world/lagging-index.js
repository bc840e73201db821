import { LONGEST_LAG } from './faults.js';

/** An index of due times that can be read as it stood earlier. */
export function laggingIndex(clock) {
  const histories = new Map();
  return {
    note({ partition, sort, due }) {
      const key = `${partition} ${sort}`;
      if (due !== undefined && !histories.has(key)) histories.set(key, []);
      histories.get(key)?.push({ partition, sort, due, at: clock.now() });
    },
    /** `lag` is asked anew for each record, as each reaches the index by itself. */
    read(by, lag) {
      const now = clock.now();
      const found = [];
      for (const [key, history] of histories) {
        const asOf = now - lag();
        const entry = history.findLast(({ at }) => at <= asOf);
        if (entry?.due <= by) found.push(entry);
        const { due, at } = history.at(-1);
        if (due === undefined && at < now - LONGEST_LAG) histories.delete(key);
      }
      return found.sort((a, b) => a.due - b.due);
    },
  };
}
