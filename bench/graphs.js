import { readFileSync } from 'node:fs';

export const mono = JSON.parse(readFileSync(new URL('graphs/mono-1400.json', import.meta.url), 'utf8')).tasks;

/** Copies of a graph, side by side. */
export function copies(tasks, count) {
  return Array.from({ length: count }, (_, copy) =>
    tasks.map(({ id, after }) => ({
      id: `c${copy}.${id}`,
      after: after.map((parent) => `c${copy}.${parent}`),
    })),
  ).flat();
}

export function chain(length) {
  return Array.from({ length }, (_, at) => ({ id: `t${at}`, after: at ? [`t${at - 1}`] : [] }));
}

/** Each task waits for every task of the layer before it. */
export function layers(...widths) {
  const ids = widths.map((width, layer) => Array.from({ length: width }, (_, at) => `l${layer}.t${at}`));
  return ids.flatMap((own, layer) => own.map((id) => ({ id, after: ids[layer - 1] ?? [] })));
}

export function makefileOf(tasks, command = '/bin/true') {
  const ids = tasks.map(({ id }) => id).join(' ');
  const rules = tasks.map(({ id, after }) => `${id}: ${after.join(' ')}\n\t@${command}`);
  return [`.PHONY: all ${ids}`, `all: ${ids}`, ...rules, ''].join('\n');
}
