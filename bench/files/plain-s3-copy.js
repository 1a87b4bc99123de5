// Copies an object through this process with Amazon's client alone. Usage: plain-s3-copy.js BUCKET KEY TARGET-KEY
import { S3 } from '@aws-sdk/client-s3';

const [Bucket, Key, target] = process.argv.slice(2);
const client = new S3({ forcePathStyle: true, requestChecksumCalculation: 'WHEN_REQUIRED' });
const { Body, ContentLength } = await client.getObject({ Bucket, Key });
await client.putObject({ Bucket, Key: target, Body, ContentLength });
client.destroy();
