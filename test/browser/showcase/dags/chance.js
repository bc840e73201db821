/** A number from 0 to 1 that is the same whenever the same things are given. */
export function chance(...things) {
  let hash = 2166136261;
  for (const letter of things.join()) hash = Math.imul(hash ^ letter.charCodeAt(0), 16777619);
  return (Math.imul(hash ^ (hash >>> 15), 2246822507) >>> 0) / 2 ** 32;
}

export function daysAgo({ interval }) {
  return Math.floor((Date.now() - interval.end) / 86_400_000);
}

/** A task that takes about so many minutes. `error` may give it a reason to fail. */
export function work(minutes, error = () => undefined) {
  return async (ctx) => {
    const rows = Math.round(40_000 + 9_000 * chance(ctx.key, ctx.task));
    await ctx.sleep(`${Math.round(minutes * 60 * (0.8 + 0.4 * chance(ctx.task, ctx.key)))}s`);
    const reason =
      error(ctx) ??
      (ctx.try === 1 && chance(ctx.key, ctx.task, 'reset') < 0.02 && 'The connection was reset.');
    if (reason) throw Object.assign(new Error(reason), { stack: `Error: ${reason}` });
    return { rows, partition: `date=${ctx.date}` };
  };
}
