/**
 * The SDK has no timeout of its own, and one hung socket would use up a whole invocation.
 * `requestTimeout` ends with a reply's headers, so `socketTimeout` guards its body.
 */
export function clientOptions(requestTimeout = 10_000): { requestHandler: Record<string, number | boolean> } {
  return {
    requestHandler: {
      connectionTimeout: 3_000,
      requestTimeout,
      socketTimeout: requestTimeout,
      throwOnRequestTimeout: true,
    },
  };
}

export function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}
