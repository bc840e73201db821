import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { withStale } from '../dag/result.tsx';
import { theme } from '../shell/theme.ts';
import { useSignal } from '../ui/signal.ts';
import { ZoomButtons } from '../ui/zoom-buttons.tsx';
import { captionOf, type Scene } from './draw.ts';
import type { Layout, Node } from './layout.ts';
import { openViewport, type Viewport } from './viewport.ts';

const READABLE_SCALE = 0.5;

/** Left and right follow edges, and up and down stay in the layer. */
function neighbour({ nodes, edges }: Layout, node: Node, key: string): Node | undefined {
  const inLayer = nodes.filter(({ layer }) => layer === node.layer);
  const candidates: Record<string, Node[]> = {
    ArrowLeft: edges.filter(({ to }) => to === node).map(({ from }) => from),
    ArrowRight: edges.filter(({ from }) => from === node).map(({ to }) => to),
    ArrowUp: inLayer.filter(({ y }) => y < node.y),
    ArrowDown: inLayer.filter(({ y }) => y > node.y),
  };
  return candidates[key]?.sort((a, b) => Math.abs(a.y - node.y) - Math.abs(b.y - node.y))[0];
}

interface GraphCanvasProps {
  scene: Scene;
  /** All of it is to stay on screen, however small that makes the selected task. */
  isFocused: boolean;
  onSelect: (node: Node) => void;
  onUnfold: (group: Node) => void;
}

export function GraphCanvas({ scene, isFocused, onSelect, onUnfold }: GraphCanvasProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [viewport, setViewport] = useState<Viewport>();
  const [hovered, setHovered] = useState<Node>();
  const { layout, selected } = scene;
  const colours = useSignal(theme);

  useEffect(() => {
    const opened = frame.current && canvas.current ? openViewport(frame.current, canvas.current) : undefined;
    setViewport(opened);
    return opened?.close;
  }, []);
  useEffect(() => viewport?.fit(layout), [viewport, layout]);
  useEffect(
    () => selected && viewport?.reveal(selected, isFocused ? 0 : READABLE_SCALE),
    [viewport, selected, isFocused],
  );
  useEffect(() => viewport?.show(scene), [viewport, scene, colours]);

  const describe = (node: Node | undefined): string | undefined =>
    node && withStale(`${node.id}: ${captionOf(node, scene)}`, scene.resultOf(node).stale);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter' && selected && !selected.task) onUnfold(selected);
    if (!event.key.startsWith('Arrow')) return;
    event.preventDefault();
    const next = selected ? neighbour(layout, selected, event.key) : layout.nodes[0];
    if (next) onSelect(next);
  }

  return (
    <div className="graph">
      <div
        ref={frame}
        role="application"
        aria-label="Graph. The arrow keys move from task to task, and Enter unfolds a group."
        tabIndex={0}
        title={describe(hovered)}
        onKeyDown={onKeyDown}
        onPointerMove={(event) => setHovered(event.buttons ? undefined : viewport?.nodeAt(event))}
        onClick={(event) => {
          const node = viewport?.nodeAt(event);
          if (node) (node.task ? onSelect : onUnfold)(node);
        }}
      >
        <canvas ref={canvas} />
      </div>
      <span className="unseen" role="status">
        {describe(selected)}
      </span>
      <ZoomButtons
        onZoom={(direction) => viewport?.zoomBy(1.5 ** direction)}
        onFit={() => viewport?.fit(layout)}
      />
    </div>
  );
}
