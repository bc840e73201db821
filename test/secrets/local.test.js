import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { remoteOperations } from '../../dist/src/api/client.js';
import { createProject, tasksOf, until } from '../support/project.js';
import { askApi, haveCallbacksFailed, leaksIn, projectFor, startEcho, STATES } from './marker.js';

test('a marker secret is in no file of the state folder, on no terminal, and in no reply of the API', async () => {
  const echo = await startEcho();
  const project = createProject(projectFor(echo));
  const dev = project.start('dev', '--port', '0');
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(dev.stdout + dev.stderr));
  const api = remoteOperations(url, {});
  await until(async () => (await api.listDags({})).items.length > 0);
  const { run: id } = await api.trigger({ dag: 'spills' });
  await until(() => haveCallbacksFailed(api));
  expect(tasksOf(await api.getRun({ dag: 'spills', id }))).toEqual(STATES);
  const replies = await askApi(api, id, until);
  dev.kill('SIGKILL');
  await dev.ended;

  const stored = readdirSync(project.path('.millrace'), { recursive: true })
    .map((file) => project.path(join('.millrace', file)))
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, 'latin1'))
    .join();
  const places = { replies, stored, terminal: dev.stdout + dev.stderr };
  for (const [place, text] of Object.entries(places)) {
    expect(text, place).toContain('Spilled ***');
    expect(leaksIn(text), place).toEqual([]);
  }
  expect(leaksIn(echo.heard.join(' '))).toContainEqual(expect.not.stringContaining('Marker'));
});
