/** A canvas that pans and zooms. */
import { select } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomIdentity, type ZoomTransform } from 'd3-zoom';
import { draw, type Scene } from './draw.ts';
import { type Layout, NODE, type Node } from './layout.ts';

/** A busier picture is moved as it is, which costs nothing, and painted again when the movement stops. */
const PAINTED_EACH_FRAME = 150;
const REST_MS = 120;
/** Painted beyond each side, so that a pan has something to bring in. */
const MARGIN = 240;
const PADDING = 32;

export interface Viewport {
  show: (scene: Scene) => void;
  /** It stays fitted through any change of size, until it is moved. */
  fit: (layout: Layout) => void;
  /** Brings a node into view, at no less than a scale. */
  reveal: (node: Node, leastScale: number) => void;
  zoomBy: (factor: number) => void;
  nodeAt: (event: { clientX: number; clientY: number }) => Node | undefined;
  close: () => void;
}

export function openViewport(frame: HTMLElement, canvas: HTMLCanvasElement): Viewport {
  let scene: Scene | undefined;
  let current = zoomIdentity;
  let painted = { at: current, things: 0 };
  let resting: number | undefined;
  let asked = 0;
  let fitted: Layout | undefined;

  function paint(): void {
    const pen = canvas.getContext('2d');
    if (!pen || !scene) return;
    const [width, height] = [frame.clientWidth + 2 * MARGIN, frame.clientHeight + 2 * MARGIN];
    const { k, x, y } = current;
    const ratio = devicePixelRatio;
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    Object.assign(canvas.style, {
      width: `${width}px`,
      height: `${height}px`,
      margin: `${-MARGIN}px`,
      transformOrigin: `${MARGIN}px ${MARGIN}px`,
      transform: '',
    });
    pen.setTransform(k * ratio, 0, 0, k * ratio, (x + MARGIN) * ratio, (y + MARGIN) * ratio);
    const [left, top] = current.invert([-MARGIN, -MARGIN]);
    const things = draw(pen, scene, {
      left,
      top,
      right: left + width / k,
      bottom: top + height / k,
      scale: k,
    });
    painted = { at: current, things };
    canvas.dataset.painted = String(things);
  }

  function paintSoon(): void {
    cancelAnimationFrame(asked);
    asked = requestAnimationFrame(paint);
  }

  function moveTo(next: ZoomTransform, byHand: boolean): void {
    current = next;
    fitted = undefined;
    clearTimeout(resting);
    if (!byHand || painted.things <= PAINTED_EACH_FRAME) return paintSoon();
    const scale = next.k / painted.at.k;
    canvas.style.transform = `translate(${next.x - painted.at.x * scale}px, ${next.y - painted.at.y * scale}px) scale(${scale})`;
    resting = window.setTimeout(paintSoon, REST_MS);
  }

  const behaviour = zoom<HTMLElement, unknown>()
    .scaleExtent([0.005, 2])
    .clickDistance(4)
    .on('zoom', (event: D3ZoomEvent<HTMLElement, unknown>) =>
      moveTo(event.transform, Boolean(event.sourceEvent)),
    );
  const target = select(frame).call(behaviour);
  const observer = new ResizeObserver(() => (fitted ? fit(fitted) : paintSoon()));
  observer.observe(frame);
  void document.fonts.ready.then(paintSoon);

  function centre(x: number, y: number, k: number): void {
    const to = zoomIdentity.translate(frame.clientWidth / 2 - x * k, frame.clientHeight / 2 - y * k).scale(k);
    behaviour.transform(target, to);
  }

  function fit(layout: Layout): void {
    const { width, top, bottom } = layout;
    const k = Math.min(
      (frame.clientWidth - 2 * PADDING) / width,
      (frame.clientHeight - 2 * PADDING) / (bottom - top),
      1.1,
    );
    centre(width / 2, (top + bottom) / 2, k);
    fitted = layout;
  }

  return {
    show(next) {
      scene = next;
      paintSoon();
    },
    fit,
    reveal({ x, y }, leastScale) {
      const [left, middle] = current.apply([x, y]);
      const inView =
        left > 0 &&
        left + NODE.width * current.k < frame.clientWidth &&
        middle > PADDING / 2 &&
        middle < frame.clientHeight - PADDING / 2;
      if (!inView || current.k < leastScale) centre(x + NODE.width / 2, y, Math.max(current.k, 0.9));
    },
    zoomBy: (factor) => behaviour.scaleBy(target, factor),
    nodeAt({ clientX, clientY }) {
      const { left, top } = frame.getBoundingClientRect();
      const [x, y] = current.invert([clientX - left, clientY - top]);
      return scene?.layout.nodes.find(
        (node) => x >= node.x && x <= node.x + NODE.width && Math.abs(y - node.y) <= NODE.height / 2,
      );
    },
    close() {
      scene = undefined;
      observer.disconnect();
      target.on('.zoom', null);
    },
  };
}
