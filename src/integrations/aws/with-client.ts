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
