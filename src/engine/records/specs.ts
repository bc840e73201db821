import { LRUCache } from 'lru-cache';
import { DamageError, damageOf } from '../../core/base/errors.ts';
import type { Payload } from '../../core/base/payload.ts';
import { filledJson } from '../../core/conf/defaults.ts';
import { graphOf, type Graph } from '../../core/graph/graph.ts';
import { sliceGraphOf, splitHash } from '../../core/graph/slice-graph.ts';
import type { DagSpec } from '../../core/graph/spec.ts';
import type { BlobReader, Blobs } from '../ports/blobs.ts';
import { decode, encode, hashOf } from '../store/format.ts';
import { blobPrefixes } from '../store/keys.ts';
import { loadChecked, payloadOf, savePayload } from './payloads.ts';

const CACHED_TASKS = 100_000;

/** A spec never changes under its hash, so one cache serves every engine in the process. */
const graphs = new LRUCache<string, Graph>({
  maxSize: CACHED_TASKS,
  sizeCalculation: (graph) => graph.spec.tasks.length + 1,
});

export function specKey(hash: string): string {
  return `${blobPrefixes.specs}${hash}.json`;
}

const graphsOfSpecs = new WeakMap<DagSpec, Graph>();

export function graphFor(spec: DagSpec): Graph {
  const graph = graphsOfSpecs.get(spec) ?? graphOf(spec, hashOf(encode(spec)));
  graphsOfSpecs.set(spec, graph);
  graphs.set(graph.hash, graph);
  return graph;
}

export async function saveGraph(blobs: Blobs, graph: Graph): Promise<void> {
  await saveDefaultConf(blobs, graph);
  await blobs.put(specKey(graph.hash), encode(graph.spec));
}

export async function saveDefaultConf(blobs: Blobs, { spec }: Graph): Promise<void> {
  if (spec.conf) await savePayload(blobs, blobPrefixes.specs, filledJson(spec.conf));
}

/** The conf of a scheduled run. It is saved with the graph, as a scheduler may write no blob. */
export function defaultConf({ spec }: Graph): Payload | undefined {
  return spec.conf && payloadOf(blobPrefixes.specs, filledJson(spec.conf));
}

export async function isSaved(blobs: BlobReader, { hash }: Graph): Promise<boolean> {
  return !((await loadChecked(blobs, specKey(hash), 'graph').catch(damageOf)) instanceof DamageError);
}

export async function loadGraph(blobs: BlobReader, hash: string): Promise<Graph> {
  let graph = graphs.get(hash);
  if (graph) return graph;
  const { own, shape } = splitHash(hash);
  if (shape) graphs.set(hash, (graph = sliceGraphOf(await loadGraph(blobs, own), shape)));
  else {
    const text = await loadChecked(blobs, specKey(hash), 'graph').catch((error: unknown) => {
      throw new DamageError(
        `${damageOf(error).message} "millrace dev" or a deploy writes a DAG's current graph again, and "millrace run" starts a run of an older one over.`,
      );
    });
    graphs.set(hash, (graph = graphOf(decode<DagSpec>(text), hash)));
  }
  return graph;
}
