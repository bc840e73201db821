export default {
  pools: { gpu: { slots: 1 }, vendor: { rate: 100, per: '1h' } },
  retention: '365d',
  workers: { max: 1 },
  connections: { warehouse: { type: 'own', test: () => undefined } },
  datasets: { tariffs: { external: true } },
};
