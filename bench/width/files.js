/** Commands about one DAG, in a project of many files. */
import { median } from '../project.js';
import { millrace, withDags } from './measure.js';

const ROUNDS = 5;

const fileOf = (at) => `import { readFile } from 'node:fs/promises';
import { dag } from 'millrace';
export default dag('d${at}', { schedule: '${at % 60} 3 * * *', start: '2024-01-01' }, (d) => {
  d.shell('load', { after: d.task('read', () => readFile('rows.csv', 'utf8')) }, 'echo ${at}');
});`;

export function manyFiles(scaled) {
  const files = Array.from({ length: scaled(300) }, (_, at) => [`dags/d${at}.ts`, fileOf(at)]);
  async function measure(root) {
    const figures = { 'the first trigger, ms': (await millrace(root, 'trigger', 'd0')).ms };
    for (const command of ['next', 'trigger', 'pause']) {
      const times = [];
      for (let round = 0; round < ROUNDS; round++) times.push((await millrace(root, command, 'd0')).ms);
      figures[`${command}, ms`] = median(times);
    }
    return figures;
  }
  return withDags('', measure, Object.fromEntries(files));
}
