/** EC2's query protocol, for DescribeSpotPriceHistory and DescribeInstanceTypes. */
const PAGE = 2;

const item = (fields) =>
  `<item>${Object.entries(fields)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('')}</item>`;

/** A row as EC2 lists it. */
export const spotRow = (zone, type, price, at = '2020-01-01T00:00:00Z', product = 'Linux/UNIX') => ({
  zone,
  type,
  price,
  product,
  at: Date.parse(at),
});

export const OHIO = [
  spotRow('us-east-2a', 'r5.xlarge', 0.0423),
  spotRow('us-east-2c', 'r5.xlarge', 0.041),
  spotRow('us-east-2b', 'r5.xlarge', 0.01, '2019-01-01T00:00:00Z'),
  spotRow('us-east-2a', 'r5.xlarge', 0.001, '2020-02-01T00:00:00Z', 'Windows'),
  spotRow('us-east-2b', 'r5.xlarge', 0.0408, '2020-01-01T00:00:00Z', 'Linux/UNIX (Amazon VPC)'),
];

/** Answers two rows a page, of any product, and ends with an empty token as EC2 does. */
export function answerEc2(form, { rows, shapes = {} }) {
  const action = form.get('Action');
  const types = [...form].filter(([name]) => name.startsWith('Filter.1.Value.')).map(([, type]) => type);
  const [set, items] =
    action === 'DescribeSpotPriceHistory'
      ? [
          'spotPriceHistorySet',
          rows
            .filter(({ type }) => types.includes(type))
            .map(({ zone, type, price, product, at }) =>
              item({
                availabilityZone: zone,
                instanceType: type,
                productDescription: product,
                spotPrice: price.toFixed(6),
                timestamp: new Date(at).toISOString(),
              }),
            ),
        ]
      : [
          'instanceTypeSet',
          types
            .filter((type) => shapes[type])
            .map((type) =>
              item({
                instanceType: type,
                vCpuInfo: `<defaultVCpus>${shapes[type].cores}</defaultVCpus>`,
                memoryInfo: `<sizeInMiB>${shapes[type].memoryGb * 1024}</sizeInMiB>`,
              }),
            ),
        ];
  const from = Number(form.get('NextToken') ?? 0);
  const next = from + PAGE < items.length ? from + PAGE : '';
  return `<${action}Response xmlns="http://ec2.amazonaws.com/doc/2016-11-15/"><${set}>${items.slice(from, from + PAGE).join('')}</${set}><nextToken>${next}</nextToken></${action}Response>`;
}
