import type { DataStore } from '../runner/data-store.ts';

let store: Promise<DataStore> | undefined;

function load(): Promise<DataStore> {
  return (store ??= import('../aws/s3-store.ts').then(({ s3Store }) => s3Store('')));
}

/** The AWS SDK is loaded only once a task names an `s3://` target. */
export const s3OnDemand: DataStore = {
  publish: async (...args) => (await load()).publish(...args),
  fetch: async (...args) => (await load()).fetch(...args),
  fence: () => undefined,
};
