import type { SpotMarket } from '../engine/ports/spot.ts';

let market: Promise<SpotMarket> | undefined;

function load(): Promise<SpotMarket> {
  return (market ??= import('../aws/ec2-market.ts').then(({ ec2Market }) => ec2Market()));
}

/** The AWS SDK is loaded only once somebody asks for spot prices. */
export const ec2OnDemand: SpotMarket = {
  prices: async (types) => (await load()).prices(types),
  shapes: async (types) => (await load()).shapes(types),
};
