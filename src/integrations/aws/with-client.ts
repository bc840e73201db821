/** A client for one call of a task. Once it is closed, the task leaves no socket behind, and its process stays warm. */
export async function withClient<Client extends { destroy(): void }, Result>(
  client: Client,
  use: (client: Client) => Promise<Result>,
): Promise<Result> {
  try {
    return await use(client);
  } finally {
    client.destroy();
  }
}

/** Whether AWS has certainly not done what was asked, and would not on a second try. */
export function isRefusal(error: unknown): error is Error {
  const { $metadata, name = '' } = error as { $metadata?: { httpStatusCode?: number }; name?: string };
  const status = $metadata?.httpStatusCode ?? 0;
  return status >= 400 && status < 500 && status !== 429 && !/Throttl|LimitExceeded/.test(name);
}
