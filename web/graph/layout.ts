/**
 * Layers from left to right, each task after its parents. General layout engines take
 * seconds over 1,400 tasks, so this one only sweeps each node towards its neighbours a few times.
 */
import { meanBy, sumBy } from 'es-toolkit/math';
import type { Box } from './boxes.ts';

export const NODE = { width: 184, height: 44 };
const LAYER_GAP = 64;
const NODE_GAP = 16;
const BEND_ROOM = 14;
const LEAST_LAYER = 24;
const SWEEPS = 4;
/** An edge bends around the layers that it crosses, unless the graph would need more bends than this. */
const MOST_BENDS = 400;

export interface Point {
  x: number;
  y: number;
}

/** A box, or else a bend. `x` is its left side and `y` its middle. */
interface Slot extends Point {
  layer: number;
  room: number;
  before: Slot[];
  after: Slot[];
}

export type Node = Slot & Box;

export interface Edge {
  from: Node;
  to: Node;
  bends: Point[];
}

export interface Layout {
  nodes: Node[];
  edges: Edge[];
  width: number;
  top: number;
  bottom: number;
}

/** Each box is laid out after those of its parents that come before it. */
export function layOut(boxes: readonly Box[]): Layout {
  const byId = new Map<string, Node>();
  const sizes: number[] = [];
  // What overflows a layer goes to the next, or a graph of many sources would be one tall thread.
  const most = Math.max(2 * Math.sqrt(boxes.length), LEAST_LAYER);
  const isFull = (layer: number): boolean => (sizes[layer] ?? 0) >= most;
  const parentsOf = ({ parents }: Box): Node[] => parents.flatMap((id) => byId.get(id) ?? []);
  for (const box of boxes) {
    let layer = parentsOf(box).reduce((least, parent) => Math.max(least, parent.layer + 1), 0);
    while (isFull(layer)) layer++;
    sizes[layer] = (sizes[layer] ?? 0) + 1;
    byId.set(box.id, { ...slotIn(layer, NODE.height + NODE_GAP), ...box });
  }
  const nodes = [...byId.values()];
  const edges = nodes.flatMap((to) => parentsOf(to).map((from): Edge => ({ from, to, bends: [] })));
  for (const [source, layer] of latestLayers(edges)) {
    if (isFull(layer)) continue;
    sizes[layer] = (sizes[layer] ?? 0) + 1;
    source.layer = layer;
  }

  const layers = sizes.map((): Slot[] => []);
  for (const slot of [...nodes, ...link(edges)]) layers[slot.layer]?.push(slot);
  for (const layer of layers) place(layer, () => []);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const layer of layers.toReversed()) place(layer, ({ after }) => after);
    for (const layer of layers) place(layer, ({ before }) => before);
  }
  return {
    nodes,
    edges,
    width: layers.length * (NODE.width + LAYER_GAP) - LAYER_GAP,
    top: Math.min(...nodes.map(({ y }) => y)) - NODE.height / 2,
    bottom: Math.max(...nodes.map(({ y }) => y)) + NODE.height / 2,
  };
}

function slotIn(layer: number, room: number): Slot {
  return { x: 0, y: 0, layer, room, before: [], after: [] };
}

/** For each task of the first layer, the layer just before its first child. Standing there keeps its edges short. */
function latestLayers(edges: readonly Edge[]): Map<Node, number> {
  const latest = new Map<Node, number>();
  for (const { from, to } of edges) {
    if (from.layer === 0) latest.set(from, Math.min(latest.get(from) ?? Infinity, to.layer - 1));
  }
  return latest;
}

/** Makes neighbours of the slots along each edge, and returns the bends. */
function link(edges: readonly Edge[]): Slot[] {
  const crossed = ({ from, to }: Edge): number => Math.max(to.layer - from.layer - 1, 0);
  const bending = sumBy(edges, crossed) <= MOST_BENDS;
  return edges.flatMap((edge) => {
    const bends = Array.from({ length: bending ? crossed(edge) : 0 }, (_, at) =>
      slotIn(edge.from.layer + 1 + at, BEND_ROOM),
    );
    let last: Slot = edge.from;
    for (const next of [...bends, edge.to]) {
      last.after.push(next);
      next.before.push(last);
      last = next;
    }
    return (edge.bends = bends);
  });
}

/** Puts each slot as near the mean of its neighbours as it can be without overlap: slots that collide move as one block. */
function place(layer: Slot[], neighboursOf: (slot: Slot) => Slot[]): void {
  for (const slot of layer) {
    const neighbours = neighboursOf(slot);
    if (neighbours.length > 0) slot.y = meanBy(neighbours, ({ y }) => y);
  }
  layer.sort((a, b) => a.y - b.y);
  const blocks: { top: number; room: number; count: number }[] = [];
  for (const { y, room } of layer) {
    let block = { top: y - room / 2, room, count: 1 };
    for (let above = blocks.at(-1); above && above.top + above.room > block.top; above = blocks.at(-1)) {
      const count = above.count + block.count;
      const top = (above.top * above.count + (block.top - above.room) * block.count) / count;
      block = { top, room: above.room + block.room, count };
      blocks.pop();
    }
    blocks.push(block);
  }
  let placed = 0;
  for (const { top, count } of blocks) {
    let edge = top;
    for (const slot of layer.slice(placed, (placed += count))) {
      slot.x = slot.layer * (NODE.width + LAYER_GAP);
      slot.y = edge + slot.room / 2;
      edge += slot.room;
    }
  }
}
