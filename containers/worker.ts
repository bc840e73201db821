import { awsEngine } from '../src/aws/aws-engine.ts';
import { serveAsWorker } from '../src/aws/handlers/worker.ts';

await serveAsWorker(awsEngine(import.meta.url));
// Warm children would keep the container up.
process.exit();
