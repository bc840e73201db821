import { defineConfig } from 'millrace';

export default defineConfig({
  pools: { nodes: { rate: 200, per: '1m' } },
  // Put in your workspace's host, and store a token as the secret `databricks-token`.
  connections: {
    lakehouse: { type: 'databricks', host: 'https://workspace.example.com', secret: 'databricks-token' },
  },
});
