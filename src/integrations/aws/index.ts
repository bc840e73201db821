export { s3Key, type S3Object, s3Prefix } from './s3-sensors.ts';
