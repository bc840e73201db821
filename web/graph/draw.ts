/** Paints the part of a layout that is in view. The further out, the less detail. */
import type { ItemCounts } from '../api/types.ts';
import { itemsInWords, type Result, stateInWords } from '../dag/result.tsx';
import { drawGlyph, looks } from '../ui/states.ts';
import { countOf } from '../ui/words.ts';
import { type Edge, type Layout, NODE, type Node } from './layout.ts';

const TEXT_FROM_SCALE = 0.4;
const MOST_EDGES = 1_500;
const FONT = 'Inter, system-ui, sans-serif';

export interface Scene {
  layout: Layout;
  resultOf: (node: Node) => Result;
  itemsOf: (node: Node) => ItemCounts | undefined;
  selected: Node | undefined;
  /** While searching, all others are dimmed. */
  found: ReadonlySet<Node> | undefined;
}

/** In the layout's own units. */
export interface Window {
  left: number;
  top: number;
  right: number;
  bottom: number;
  scale: number;
}

type Pen = CanvasRenderingContext2D;
type Palette = (name: string) => string;

/** Returns how many things it painted. */
export function draw(pen: Pen, scene: Scene, view: Window): number {
  const { layout, selected } = scene;
  const style = getComputedStyle(pen.canvas);
  const colours = new Map<string, string>();
  const colour: Palette = (name) => {
    if (!colours.has(name)) colours.set(name, style.getPropertyValue(`--${name}`));
    return colours.get(name) ?? '';
  };
  const inView = (a: Node, b: Node): boolean =>
    b.x + NODE.width > view.left &&
    a.x < view.right &&
    Math.max(a.y, b.y) + NODE.height > view.top &&
    Math.min(a.y, b.y) - NODE.height < view.bottom;

  const nodes = layout.nodes.filter((node) => inView(node, node));
  const crossing = layout.edges.filter(({ from, to, bends }) => bends.length > 0 || inView(from, to));
  const edges = crossing.length > MOST_EDGES ? thinned(crossing, new Set(nodes), view.scale) : crossing;
  pen.strokeStyle = colour('edge');
  pen.globalAlpha = edges.length > 200 ? 0.35 : 1;
  // A line of one pixel takes the rasterizer's fast path.
  pen.lineWidth = 1 / view.scale;
  for (const edge of edges) drawEdge(pen, edge, view.scale);
  pen.strokeStyle = colour('accent');
  pen.globalAlpha = 1;
  pen.lineWidth = 1.6 / view.scale;
  for (const edge of crossing)
    if (edge.from === selected || edge.to === selected) drawEdge(pen, edge, view.scale);

  for (const node of nodes) {
    pen.globalAlpha = scene.found?.has(node) === false ? 0.22 : 1;
    if (view.scale < TEXT_FROM_SCALE) drawBlock(pen, node, scene.resultOf(node), colour);
    else drawCard(pen, node, scene, colour);
  }
  pen.globalAlpha = 1;
  if (selected) {
    pen.strokeStyle = colour('accent');
    pen.lineWidth = 2 / Math.min(view.scale, 1);
    outline(pen, selected);
    pen.stroke();
  }
  return nodes.length + edges.length;
}

/** A task that can be read keeps every edge. From further out they are only a haze, and an even sample paints the same one. */
function thinned(edges: readonly Edge[], inView: ReadonlySet<Node>, scale: number): Edge[] {
  const stride = Math.ceil(edges.length / MOST_EDGES);
  return edges.filter(({ from, to }, at) =>
    scale < TEXT_FROM_SCALE ? at % stride === 0 : inView.has(from) || inView.has(to),
  );
}

function drawEdge(pen: Pen, { from, to, bends }: Edge, scale: number): void {
  let [x, y] = [from.x + NODE.width, from.y];
  pen.setLineDash(scale >= TEXT_FROM_SCALE && (from.task?.shadow ?? to.task?.shadow) ? [4, 4] : []);
  pen.beginPath();
  pen.moveTo(x, y);
  for (const next of [...bends, to]) {
    const middle = (x + next.x) / 2;
    if (scale < TEXT_FROM_SCALE) pen.lineTo(next.x, next.y);
    else pen.bezierCurveTo(middle, y, middle, next.y, next.x, next.y);
    [x, y] = [next.x + NODE.width, next.y];
    if (next !== to) pen.lineTo(x, y);
  }
  pen.stroke();
  pen.setLineDash([]);
}

function outline(pen: Pen, { x, y }: Node): void {
  pen.beginPath();
  pen.roundRect(x, y - NODE.height / 2, NODE.width, NODE.height, 8);
}

function drawBlock(pen: Pen, { x, y, task }: Node, { state, marked, stale }: Result, colour: Palette): void {
  const { tone } = looks[state];
  // Too small for a glyph, a failure stands out by its size, and a shadow is slim.
  const height = NODE.height * (state === 'failed' ? 1.35 : task?.shadow ? 0.4 : 0.9);
  pen.fillStyle = colour(tone === 'faint' ? 'grey' : tone === 'green' ? 'calm-green' : tone);
  pen.beginPath();
  pen.roundRect(x, y - height / 2, NODE.width, height, marked ? height / 2 : 0);
  pen.fill();
  if (stale) drawStaleDot(pen, x + NODE.width - 8, y - height / 2 + 4, 16, colour);
}

function drawStaleDot(pen: Pen, x: number, y: number, radius: number, colour: Palette): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour('amber');
  pen.strokeStyle = colour('surface');
  pen.lineWidth = radius / 3;
  pen.fill();
  pen.stroke();
}

function drawCard(pen: Pen, node: Node, scene: Scene, colour: Palette): void {
  const { x, y, id, task } = node;
  const { state, marked, stale } = scene.resultOf(node);
  const { tone } = looks[state];
  outline(pen, node);
  pen.fillStyle = colour(task?.shadow ? 'sunken' : 'surface');
  pen.fill();
  pen.lineWidth = task ? 1 : 3;
  pen.strokeStyle = colour(tone === 'green' || tone === 'faint' || tone === 'grey' ? 'edge' : tone);
  pen.setLineDash(task?.shadow ? [4, 3] : []);
  pen.stroke();
  pen.setLineDash([]);

  pen.save();
  pen.translate(x + 10, y - 8);
  pen.beginPath();
  pen.roundRect(0, 0, 16, 16, marked ? 8 : 4);
  pen.fillStyle = colour(tone);
  pen.fill();
  drawGlyph(pen, state);
  if (stale) drawStaleDot(pen, 15, 1, 4.5, colour);
  pen.restore();

  pen.font = `550 12px ${FONT}`;
  pen.fillStyle = colour('text');
  pen.fillText(fitted(pen, task ? id : `${id}*`, NODE.width - 42), x + 34, y - 2);
  pen.font = `10.5px ${FONT}`;
  pen.fillStyle = colour('muted');
  pen.fillText(captionOf(node, scene), x + 34, y + 12, NODE.width - 42);
}

/** The line below a box's id. */
export function captionOf(node: Node, { resultOf, itemsOf }: Scene): string {
  const { task, tasks } = node;
  const [result, items] = [resultOf(node), itemsOf(node)];
  const kind = task
    ? `${task.shadow ? 'shadow ' : ''}${task.mapped ? 'mapped ' : ''}${task.kind}`
    : countOf(tasks.length, 'task');
  const parts = items
    ? [itemsInWords(items), result.marked && 'marked']
    : [kind, result.state !== 'none' && stateInWords(result)];
  return [...parts, result.stale && 'stale'].filter(Boolean).join(' · ');
}

/** Ids tend to share their start, so a long one is cut there. */
function fitted(pen: Pen, text: string, room: number): string {
  const { width } = pen.measureText(text);
  return width <= room ? text : `…${text.slice(2 - Math.floor((text.length * room) / width))}`;
}
