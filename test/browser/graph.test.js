import { expect, test } from 'vitest';
import { dag } from '../../src/index.ts';
import { boxesOf } from '../../web/graph/boxes.ts';
import { layOut, NODE } from '../../web/graph/layout.ts';
import { press, shows } from './helpers.js';
import { useStage } from './staged.js';

const stage = useStage();
const STEPS = Array.from({ length: 12 }, (_, at) => `${at < 6 ? 'raw' : 'mart'}.step${at}`);
const chain = dag('d', (d) => {
  STEPS.forEach((id, at) => d.task(id, { after: STEPS.slice(Math.max(at - 1, 0), at) }, () => 1));
  d.task('aside', () => 1);
});

/** Where the boxes are in the frame, by the zoom that d3 keeps on it. */
async function placesOf(page, tasks) {
  const { k, x, y, width } = await page
    .getByRole('application')
    .evaluate((frame) => ({ ...frame.__zoom, width: frame.clientWidth }));
  return layOut(boxesOf(tasks, () => true, new Set())).nodes.map((node) => ({
    x: x + k * (node.x + NODE.width / 2),
    y: y + k * node.y,
    isOnScreen: x + k * node.x > 0 && x + k * (node.x + NODE.width) < width,
  }));
}

test('a focus fits on the screen, and stays as it is when a parent is selected', async () => {
  const { api, work, visit } = await stage([chain], '2023-09-19T12:00Z');
  await api.trigger({ dag: 'd' });
  await work();
  const page = await visit('/dags/d/graph');
  await page.getByLabel('Find a task').fill('11 mart');
  await page.keyboard.press('Enter');
  await page.getByLabel('Find a task').fill('');
  await press(page, 'Upstream');
  await shows(page, '12 tasks, around mart.step11');
  const tasks = STEPS.map((id, at) => ({ id, after: at > 0 ? [at - 1] : [] }));
  await expect.poll(async () => (await placesOf(page, tasks)).every((one) => one.isOnScreen)).toBe(true);
  const before = await placesOf(page, tasks);
  await page.getByRole('application').click({ position: before[3] });
  await page.getByRole('heading', { name: 'raw.step3' }).waitFor();
  await shows(page, '12 tasks, around mart.step11');
  expect(await placesOf(page, tasks)).toEqual(before);
});

test('groups fold and unfold, by the keyboard too', async () => {
  const { visit } = await stage([chain], '2023-09-19T12:00Z');
  const page = await visit('/dags/d/tasks/raw.step2/graph');
  await press(page, 'Fold its group');
  await shows(page, 'raw.: 6 tasks');
  await page.getByRole('application').press('ArrowRight');
  await shows(page, 'mart.step6: task');
  await press(page, 'Unfold all');
  await press(page, 'Fold all');
  await shows(page, 'mart.: 6 tasks');
  await page.locator('[data-painted="4"]').waitFor();
  await page.getByRole('application').press('Enter');
  await shows(page, 'mart.step6: task');
});

test('a folded group comes after the parents of all its tasks, and a ring keeps its edges', () => {
  const edgesOf = (tasks) =>
    layOut(boxesOf(tasks, () => true, new Set(['g.']))).edges.map(
      ({ from, to }) => `${from.id}${from.x < to.x ? '>' : '<'}${to.id}`,
    );
  const around = (after) => [
    { id: 'g.a', after: [] },
    { id: 'b', after },
    { id: 'g.c', after: [0, 1] },
  ];
  expect(edgesOf(around([]))).toEqual(['b>g.']);
  expect(edgesOf(around([0]))).toEqual(['b<g.', 'g.>b']);
});
