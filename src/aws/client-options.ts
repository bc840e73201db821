/** The SDK has no timeout of its own, and one hung socket would use up a whole invocation. */
export function clientOptions(requestTimeout = 10_000): { requestHandler: Record<string, number | boolean> } {
  return { requestHandler: { connectionTimeout: 3_000, requestTimeout, throwOnRequestTimeout: true } };
}

export function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}
