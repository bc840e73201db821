import { InputError } from '../../core/input-error.ts';
import { enforceLimit, limits } from '../../core/limits.ts';

/** An output as JSON text. What JSON would silently empty or turn into null is refused. */
export function outputJson(output: unknown): string | undefined {
  if (output === undefined) return undefined;
  const json = JSON.stringify(output, (key, value: unknown) => {
    const misfit = misfitOf(value);
    if (misfit) throw new InputError(`The output${key && `'s "${key}"`} is ${misfit}`);
    return value;
  }) as string | undefined;
  if (json !== undefined) checkOutputSize(Buffer.byteLength(json));
  return json;
}

export function checkOutputSize(bytes: number): void {
  enforceLimit(
    bytes,
    limits.outputBytes,
    'bytes of output',
    'Write data with ctx.publish, and return its target.',
  );
}

function misfitOf(value: unknown): string | undefined {
  if (typeof value === 'bigint') return 'a BigInt, which JSON cannot hold. Wrap it in Number() or String().';
  if (typeof value === 'number' && !Number.isFinite(value))
    return `${value}, which JSON cannot hold. Return null.`;
  if (value instanceof Map || value instanceof Set)
    return 'a Map or a Set, which JSON cannot hold. Return an array.';
  return value instanceof Promise ? 'a promise. Await it.' : undefined;
}
