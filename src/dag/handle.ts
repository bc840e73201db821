/** Marks are shared symbols, so that two copies of the package recognise each other's values. */
export const HANDLE = Symbol.for('millrace.handle');

declare const OUTPUT: unique symbol;

/** A declared task. Put it in `after`, or pass it to `ctx.output`. */
export interface Handle<Output = unknown> {
  readonly [HANDLE]: true;
  readonly dag: string;
  readonly id: string;
  /** Only a type. */
  readonly [OUTPUT]?: Output;
}

/** A value after its trip through JSON: a Date arrives as a string. */
export type Json<T> = T extends { toJSON(): infer Text }
  ? Text
  : T extends object
    ? { [Key in keyof T]: Json<T[Key]> }
    : T;

export function hasMark(value: unknown, mark: symbol): boolean {
  return typeof value === 'object' && value !== null && mark in value;
}

export function isHandle(value: unknown): value is Handle {
  return hasMark(value, HANDLE);
}
