/** Each parser that we wrote, with good inputs to mutate. It must answer, or else refuse with a message for people. */
import assert from 'node:assert/strict';
import { posix } from 'node:path';
import { readAddresses } from '../../dist/src/core/base/email.js';
import { readJson, writeJson } from '../../dist/src/core/base/json.js';
import { validConf } from '../../dist/src/core/conf/validate.js';
import { formatDuration, parseDuration, parseOffset } from '../../dist/src/core/time/duration.js';
import { parseMoment, spanOf } from '../../dist/src/core/time/moment.js';
import { tickBeyond } from '../../dist/src/core/time/ticks.js';
import { localTime } from '../../dist/src/core/time/zone.js';
import { parseDueTime } from '../../dist/src/dag/time/read-due-time.js';
import { readSchedule } from '../../dist/src/dag/time/read-schedule.js';
import { readWeekdays } from '../../dist/src/dag/time/read-weekdays.js';
import { parseZone } from '../../dist/src/dag/time/read-zone.js';
import { readToken } from '../../dist/src/engine/store/token.js';
import { parseEnvFile } from '../../dist/src/local/env-file.js';
import { isBelowTop } from '../../dist/src/releases/install/safe-paths.js';
import { partsOf } from '../../dist/src/runner/masking/secret-parts.js';

const ZONE = 'America/New_York';
const BEFORE_A_CLOCK_CHANGE = Date.UTC(2024, 2, 10, 6);
const JSON_TEXTS = [
  '{"region":"eu","limit":12,"tags":["a","\\u00e9"],"at":{"x":-1.5e3,"y":null}}',
  '[9007199254740991]',
];
const SCHEMA = {
  type: 'object',
  properties: {
    region: { enum: ['eu', 'us'], default: 'eu' },
    limit: { type: 'integer', minimum: 1 },
    tags: { type: 'array', items: { type: 'string' } },
    at: { type: 'object' },
  },
  additionalProperties: false,
};

export const parsers = {
  moment: [
    [
      '2023-09-19',
      '19 Sep 2023 5:30pm',
      'Sep 19, 2023',
      '2023-09-19T17:30:05.250-04:00',
      '20230919T2130Z',
      '19/09/2023',
    ],
    (text) => {
      const { first, last } = spanOf(parseMoment(text), ZONE);
      assert.ok(first <= last);
      const whole = Math.floor(first / 1000) * 1000;
      // Before standard time, an offset has seconds.
      if (whole > 0 && whole < Date.UTC(2999, 0))
        assert.equal(spanOf(parseMoment(localTime(ZONE, whole)), ZONE).first, whole);
    },
  ],
  duration: [
    ['1h30m', '90 seconds', '1.5d', '250ms', '2 weeks'],
    (text) => {
      const ms = parseDuration(text);
      const shown = parseDuration(formatDuration(ms));
      // Seconds are shown to a tenth, which under two seconds is coarser than a twentieth of the whole.
      assert.ok(shown <= ms && ms - shown < Math.max(100, 0.05 * ms));
    },
  ],
  offset: [['-1d', '+90m'], (text) => assert.ok(Number.isFinite(parseOffset(text)))],
  schedule: [
    [
      '*/15 9-17 * * MON-FRI',
      '0 0 L * *',
      '30 2 15W JAN,JUL *',
      '0 22-2 * * 1#1,5#3',
      '@quarterly',
      '0 0 29 2 *',
    ],
    (text) => {
      const cron = readSchedule(text);
      const next = tickBeyond({ cron }, ZONE, BEFORE_A_CLOCK_CHANGE, 1);
      assert.ok(next > BEFORE_A_CLOCK_CHANGE);
      assert.equal(tickBeyond({ cron }, ZONE, next + 1, -1), next);
    },
  ],
  dueTime: [['02:00', '6:30 pm', '90m'], parseDueTime],
  weekdays: [['Sat', 'sunday'], (text) => readWeekdays([text])],
  zone: [[ZONE, 'utc', 'Etc/GMT+5'], (text) => localTime(parseZone(text), 0)],
  json: [
    JSON_TEXTS,
    (text) => {
      const written = writeJson(readJson(text, 'It'), 'It');
      assert.equal(writeJson(readJson(written, 'It'), 'It'), written);
    },
  ],
  conf: [JSON_TEXTS, (text) => validConf(SCHEMA, readJson(text, 'It'))],
  envFile: [['A=1\nexport B="two\\nlines" # why\nC=`x`\r\nD=\'s3cret#Val\'\n'], parseEnvFile],
  addresses: [['Data team <data@example.com>, b@example.com; "C, D" <c@example.com>'], readAddresses],
  secret: [
    ['postgres://app:p%40ss@db/x?token=abc', '{"password":"a","more":"k=v;pwd={x}"}'],
    (text) => partsOf(text),
  ],
  token: [['20240102T000000.000Z-0a1b2c-79aa7da37657fc0a'], readToken],
  layerPath: [
    ['dags/a/../b.ts', './node_modules/x/index.js'],
    (text) => assert.ok(!isBelowTop(text) || posix.resolve('/top', text).startsWith('/top/')),
  ],
};
