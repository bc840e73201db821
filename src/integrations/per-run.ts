import type { Context, Interval } from '../dag/context.ts';

/** A setting of a ready-made task: a value, or a function that makes one for each run. */
export type PerRun<Value, I extends Interval | null = Interval> =
  Value | ((ctx: Context<I>) => Value | Promise<Value>);

export async function valueFor<Value, I extends Interval | null>(
  setting: PerRun<Value, I>,
  ctx: Context<I>,
): Promise<Value> {
  return typeof setting === 'function'
    ? (setting as (ctx: Context<I>) => Value | Promise<Value>)(ctx)
    : setting;
}
