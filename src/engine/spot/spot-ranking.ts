/** Ranks zones from prices that are cached in the table, so that every process shares one call. */
import { ExplainedError, messageOf } from '../../core/input-error.ts';
import { limits } from '../../core/limits.ts';
import {
  checkedRequest,
  type Market,
  needsShapes,
  pricesAt,
  rank,
  type Shortage,
} from '../../core/placement.ts';
import { HOUR, MINUTE, SECOND } from '../../core/time/duration.ts';
import { clip } from '../../core/words.ts';
import type { Engine } from '../engine.ts';
import { sleep } from '../ports/clock.ts';
import type { Spot, SpotMarket } from '../ports/spot.ts';
import { hashOf } from '../records/format.ts';
import { partitions } from '../records/keys.ts';
import { nextVersion, storeOf } from '../records/store.ts';

/** A zone's price changes about four times a day. */
const FRESH = 10 * MINUTE;
/** Prices this old are still better than none. */
const USABLE = 6 * HOUR;
const AFTER_FAILURE = MINUTE;
const REFRESH_LEASE = 15 * SECOND;
const WAIT = 200;
const SHORTAGE_LASTS = 30 * MINUTE;
const SHORTAGES_KEPT = 200;

interface Cached {
  market?: Market & { at: number };
  /** Nobody asks EC2 before this. While `refreshing`, it is the end of the asker's lease. */
  until: number;
  refreshing?: boolean;
  failure?: string;
}

const cache = storeOf<string, Cached>((key) => ({ partition: partitions.spot, sort: `prices#${key}` }));
const shortages = storeOf<undefined, (Shortage & { until: number })[]>(() => ({
  partition: partitions.spot,
  sort: 'shortages',
}));

export function spotRanking({ table, clock }: Pick<Engine, 'table' | 'clock'>, source: SpotMarket): Spot {
  async function ask(types: string[], withShapes: boolean, before: Cached | undefined): Promise<Cached> {
    try {
      const [rows, shapes] = await Promise.all([
        source.prices(types),
        withShapes ? source.shapes(types) : {},
      ]);
      const at = clock.now();
      return { market: { prices: pricesAt(rows, at), shapes, at }, until: at + FRESH };
    } catch (error) {
      return {
        market: before?.market,
        until: clock.now() + AFTER_FAILURE,
        failure: clip(messageOf(error), limits.errorCharacters),
      };
    }
  }

  async function marketFor(types: string[], withShapes: boolean): Promise<Market> {
    const key = hashOf(JSON.stringify([types, withShapes]));
    for (;;) {
      const stored = await cache.read(table, key);
      let cached = stored?.value;
      if (!cached || cached.until <= clock.now()) {
        const version = nextVersion(stored);
        const lease = { market: cached?.market, until: clock.now() + REFRESH_LEASE, refreshing: true };
        if (!(await cache.write(table, key, { value: lease, version }))) continue;
        cached = await ask(types, withShapes, cached);
        await cache.write(table, key, { value: cached, version: version + 1 });
      }
      if (cached.market && cached.market.at + USABLE > clock.now()) return cached.market;
      if (!cached.refreshing) throw new ExplainedError(`Spot prices cannot be had: ${cached.failure ?? ''}`);
      await sleep(clock, WAIT);
    }
  }

  return {
    async rank(typed) {
      const request = checkedRequest(typed);
      const types = [...new Set([...request.types, ...(request.driver ? [request.driver] : [])])].sort();
      const [market, known] = await Promise.all([
        marketFor(types, needsShapes(request)),
        shortages.read(table, undefined),
      ]);
      return rank(request, market, known?.value.filter(({ until }) => until > clock.now()) ?? []);
    },
    async ranShort({ zone, type }) {
      const now = clock.now();
      const shortage = { zone: clip(zone, 50), type: clip(type, 50), until: now + SHORTAGE_LASTS };
      await shortages.update(table, undefined, (known = []) =>
        [
          ...known.filter((one) => one.until > now && (one.zone !== zone || one.type !== type)),
          shortage,
        ].slice(-SHORTAGES_KEPT),
      );
    },
  };
}
