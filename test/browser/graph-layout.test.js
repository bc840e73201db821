import { expect, test } from 'vitest';
import { mono } from '../../bench/graphs.js';
import { boxesOf } from '../../web/graph/boxes.ts';
import { layOut, NODE } from '../../web/graph/layout.ts';

const places = new Map(mono.map(({ id }, at) => [id, at]));
const fan = Array.from({ length: 900 }, (_, at) => ({ id: `t${at}`, after: at > 0 ? [0] : [] }));

test.each([
  ['mono-1400', mono.map(({ id, after }) => ({ id, after: after.map((parent) => places.get(parent)) }))],
  ['a fan of 900', fan],
])('in %s every edge leads right, no tasks overlap, and the whole is not a thread', (_, tasks) => {
  const { nodes, edges, width, top, bottom } = layOut(boxesOf(tasks, () => true, new Set()));
  expect(edges).toHaveLength(tasks.flatMap(({ after }) => after).length);
  expect(edges.filter(({ from, to }) => to.x < from.x + NODE.width).length).toBe(0);
  const sorted = nodes.toSorted((a, b) => a.x - b.x || a.y - b.y);
  expect(
    sorted.filter(({ x, y }, at) => sorted[at + 1]?.x === x && sorted[at + 1].y - y < NODE.height).length,
  ).toBe(0);
  expect(bottom - top).toBeLessThan(2 * width);
});
