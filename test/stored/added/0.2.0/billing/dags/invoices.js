import { dag } from 'millrace';

export default dag('invoices', (d) => {
  d.sensor('gate', { every: '1h' }, () => Date.now() >= Date.parse('2024-03-05T01:00Z'));
});
