import { dag } from 'millrace';

export default dag('hello', { schedule: '@daily', defaults: { retries: 1, retryDelay: '5s' } }, (d) => {
  // Each task names a file, from the project's folder, and a function in it.
  const extract = d.python('extract', 'jobs/weather.py:extract');
  d.python('load', { after: [extract] }, 'jobs/weather.py:load');
});
