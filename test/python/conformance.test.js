/** The same tasks must end in the same way in both languages, in child processes and in `simulate`. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { simulate } from 'millrace/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createProject } from '../support/project.js';
import dags from './conformance/dags.js';

const FOLDER = fileURLToPath(new URL('conformance/', import.meta.url));
const config = { connections: { api: { type: 'http', host: 'api.example' } } };
const TOKEN = 'seven77';

const gives = (output) => ({ state: 'success', output });
const fails = (words) => ({ state: 'failed', reason: expect.stringContaining(words) });
const items = [
  [0, 'a'],
  [1, '価格 😀'],
];

const expectedOf = (dag) => ({
  describes: gives({
    ids: ['describes', 1, '2024-01-01', '20240101T0000Z', 0, false],
    interval: [Date.UTC(2024, 0, 1), Date.UTC(2024, 0, 2)],
    conf: { region: 'eu' },
  }),
  reads: gives([['a', '価格 😀'], null]),
  reads_a_stranger: fails('"letters" is not upstream'),
  throws: fails('TypeError: Broken.'),
  stumbles: { ...gives(2), tries: 2 },
  not_json: fails('The output holds, at rows[0].mean, NaN, which JSON cannot hold.'),
  skips: { state: 'skipped', reason: expect.stringContaining('A holiday.') },
  comes_back: { ...gives({ page: 2 }), tries: 1 },
  comes_back_at: gives('at'),
  throttled: gives('slowed'),
  bad_later: fails('"soon"'),
  senses: gives(['found']),
  lacks: { state: 'skipped' },
  chooses: gives(['left']),
  left: { state: 'success' },
  right: { state: 'skipped' },
  chooses_badly: fails('not one of its direct children'),
  verified: { state: 'success' },
  refuted: fails('Its verify returned false.'),
  secret_length: gives(7),
  unknown_secret: fails('"other"'),
  returns_a_secret: fails('The output holds the secret "token"'),
  throws_a_secret: fails('Refused ***'),
  connects: gives(config.connections.api),
  publishes: gives(`${dag}/publishes.txt`),
  shadow: gives(`_shadow/${dag}/shadow.txt`),
  publishes_half: fails('Cut off.'),
  fetches: gives(['whole', null]),
  sleeps: fails('It timed out after 1s.'),
  mapped: gives(items),
  'group.second': gives(items),
});

const places = {
  async 'child processes'(dag) {
    const project = createProject(
      {
        'dags/dags.js': readFileSync(`${FOLDER}dags.js`, 'utf8').replace(
          "'zod'",
          JSON.stringify(`${FOLDER}../../../node_modules/zod/index.js`),
        ),
        'tasks.py': readFileSync(`${FOLDER}tasks.py`),
        'millrace.config.js': `export default ${JSON.stringify(config)}`,
      },
      { TOKEN },
    );
    return (await project.json('run', dag, '--date', '2024-01-01')).value;
  },
  async simulate(dag) {
    const before = process.cwd();
    process.chdir(FOLDER);
    onTestFinished(() => process.chdir(before));
    const own = dags.filter(({ id }) => id === dag);
    const sim = await simulate(own, { now: '2024-01-02', config, secrets: { token: TOKEN }, slots: 4 });
    await sim.until('2024-01-03');
    return (await sim.runs(dag))[0];
  },
};

describe.each(Object.keys(places))('in %s', (place) => {
  test.each(['typescript', 'python'])('every task in %s ends as the rules say', async (dag) => {
    const { tasks } = await places[place](dag);
    expect(tasks).toMatchObject(expectedOf(dag));
    expect([tasks.nothing.state, tasks.nothing.output]).toEqual(['success', undefined]);
  });
});
