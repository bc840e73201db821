/** Adapters that load the AWS SDK only once they are used: for an `s3://` target, or for spot prices. */
import { once } from 'es-toolkit/function';
import type { SpotMarket } from '../engine/ports/spot.ts';
import type { DataStore } from '../runner/data/data-store.ts';

const store = once(async () => (await import('../aws/s3-store.ts')).s3Store(''));
const market = once(async () => (await import('../aws/ec2-market.ts')).ec2Market());

export const s3OnDemand: DataStore = {
  publish: async (...args) => (await store()).publish(...args),
  fetch: async (...args) => (await store()).fetch(...args),
  fence: () => undefined,
};

export const ec2OnDemand: SpotMarket = {
  prices: async (types) => (await market()).prices(types),
  shapes: async (types) => (await market()).shapes(types),
};
