import { awsEngine } from '../src/aws/aws-engine.ts';
import { setting } from '../src/aws/layout.ts';
import { refreshSettings } from '../src/aws/project-settings.ts';
import { runDriver } from '../src/engine/steps/backfills/run-driver.ts';

/** Each poll reads every run under way, and a run that has ended is replaced only at the next. */
const POLL_MS = 2000;

const engine = awsEngine(import.meta.url);
await refreshSettings(engine);
await runDriver(engine, { backfill: setting('backfill'), number: Number(setting('launch')) }, POLL_MS);
