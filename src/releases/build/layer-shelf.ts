/** The layers that this machine has packed. They are kept, so that a push packs only what has changed. */
import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groupBy } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { InputError } from '../../core/base/errors.ts';
import { limits } from '../../core/base/limits.ts';
import { withCommas } from '../../core/base/words.ts';
import type { Layer } from '../../core/releases/release.ts';
import { DAY } from '../../core/time/duration.ts';
import { hashOf } from '../../engine/store/format.ts';
import { ARCHIVE_EXTENSION } from '../layout.ts';
import { packLayer, type Entry } from './pack-layer.ts';

const MB = 1024 * 1024;
const KEPT_FOR = 7 * DAY;
/** What a user knows a file to be part of: a package, or a folder at the top of the project. */
const PART = /^(?:_millrace\/(?:.*?\/site-packages\/)?)?((?:node_modules\/(?:@[^/]+\/)?)?[^/]+)/;

export interface BuiltLayer extends Layer {
  /** The file that holds it. */
  archive: string;
}

export type LayerTraits = Pick<Layer, 'kind' | 'folder'>;

export interface LayerShelf {
  /** The layer that was made from the same `inputs` before, or else the one that `make` lists. It gets an empty folder to work in. */
  layer(
    traits: LayerTraits,
    inputs: unknown,
    make: (scratch: string) => Entry[] | Promise<Entry[]>,
  ): Promise<BuiltLayer>;
  /** Deletes what no build has used for a week. */
  tidy(): void;
}

export function openShelf(folder: string): LayerShelf {
  mkdirSync(folder, { recursive: true });
  const withArchive = (layer: Layer): BuiltLayer => ({
    ...layer,
    archive: join(folder, layer.hash + ARCHIVE_EXTENSION),
  });

  function find(note: string): BuiltLayer | undefined {
    if (!existsSync(note)) return undefined;
    const layer = withArchive(JSON.parse(readFileSync(note, 'utf8')) as Layer);
    if (statSync(layer.archive, { throwIfNoEntry: false })?.size !== layer.storedBytes) return undefined;
    for (const file of [note, layer.archive]) utimesSync(file, new Date(), new Date());
    return layer;
  }

  return {
    async layer(traits, inputs, make) {
      const note = join(folder, `${hashOf(JSON.stringify([traits, inputs]))}.json`);
      const known = find(note);
      if (known) return known;
      const draft = join(folder, randomUUID());
      const scratch = mkdtempSync(join(tmpdir(), 'millrace-layer-'));
      try {
        const entries = await make(scratch);
        requireFit(entries);
        const hash = await packLayer(entries, draft);
        const layer = {
          ...traits,
          hash,
          storedBytes: statSync(draft).size,
          bytes: sumBy(entries, ({ bytes }) => bytes),
        };
        renameSync(draft, withArchive(layer).archive);
        writeFileSync(draft, JSON.stringify(layer), { flush: true });
        renameSync(draft, note);
        return withArchive(layer);
      } finally {
        for (const path of [scratch, draft]) rmSync(path, { recursive: true, force: true });
      }
    },
    tidy() {
      for (const path of readdirSync(folder).map((name) => join(folder, name)))
        if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - KEPT_FOR)
          rmSync(path, { force: true });
    },
  };
}

/** Refuses more than a release may hold, and names the largest parts. */
export function requireFit(parts: readonly Pick<Entry, 'path' | 'bytes'>[]): void {
  const sizeOf = (some: typeof parts): number => sumBy(some, ({ bytes }) => bytes);
  if (sizeOf(parts) <= limits.releaseBytes) return;
  const inMb = (bytes: number): string => `${withCommas(Math.ceil(bytes / MB))} MB`;
  const topOf = ({ path }: (typeof parts)[number]): string => `./${PART.exec(path)?.[1] ?? ''}`;
  const largest = Object.entries(groupBy(parts, topOf))
    .map(([name, some]) => [name.slice(2), sizeOf(some)] as const)
    .sort(([, a], [, b]) => b - a)
    .slice(0, 5);
  throw new InputError(
    `The release is ${inMb(sizeOf(parts))}, and may be 5 GB (${inMb(limits.releaseBytes)}). Its largest parts are ` +
      `${largest.map(([name, bytes]) => `${name} (${inMb(bytes)})`).join(', ')}. ` +
      'Drop a package, or list files that tasks do not need in .millraceignore.',
  );
}
