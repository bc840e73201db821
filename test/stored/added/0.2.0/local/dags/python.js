import { dag } from 'millrace';

export default dag('python', (d) => {
  const words = d.python('words', 'jobs/words.py:words');
  const gate = d.sensor('gate', { every: '1h' }, () => Date.now() >= Date.parse('2024-03-05T01:00Z'));
  d.python('length', { after: gate, each: words }, 'jobs/words.py:length');
});
