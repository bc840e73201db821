import { athena } from './athena.js';
import { batch } from './batch.js';
import { emrServerless } from './emr-serverless.js';
import { glue } from './glue.js';

/** The services that run a user's work, by the names under which their requests are signed, and the work of each job. */
export function dataServices(around) {
  const services = {
    athena: athena(around),
    glue: glue(around),
    'emr-serverless': emrServerless(around),
    batch: batch(around),
  };
  const work = {
    athena: services.athena.work,
    glue: services.glue.work,
    emrServerless: services['emr-serverless'].work,
    batch: services.batch.work,
  };
  return { services, work };
}
