import { LRUCache } from 'lru-cache';
import { type Graph, graphOf } from '../../core/graph.ts';
import type { DagSpec } from '../../core/spec.ts';
import type { Blobs } from '../ports/blobs.ts';
import { decode, encode, hashOf } from './format.ts';
import { blobPrefixes } from './keys.ts';

const CACHED_TASKS = 100_000;

/** A spec never changes under its hash, so one cache serves every engine in the process. */
const graphs = new LRUCache<string, Graph>({
  maxSize: CACHED_TASKS,
  sizeCalculation: (graph) => graph.spec.tasks.length + 1,
});

function keyOf(hash: string): string {
  return `${blobPrefixes.specs}${hash}.json`;
}

export function graphFor(spec: DagSpec): Graph {
  const graph = graphOf(spec, hashOf(encode(spec)));
  graphs.set(graph.hash, graph);
  return graph;
}

export function saveGraph(blobs: Blobs, { spec, hash }: Graph): Promise<void> {
  return blobs.put(keyOf(hash), encode(spec));
}

export async function loadGraph(blobs: Blobs, hash: string): Promise<Graph> {
  let graph = graphs.get(hash);
  if (!graph) {
    const text = await blobs.get(keyOf(hash));
    if (text === undefined) throw new Error(`The stored spec ${keyOf(hash)} is missing.`);
    graphs.set(hash, (graph = graphOf(decode(text) as DagSpec, hash)));
  }
  return graph;
}
