import { ValueError } from './value.js';

const IPV4 = /^(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})$/;

/** The address as Java prints it: IPv6 uncompressed, and an IPv4-mapped address as IPv4. */
export function parseAddress(text: string): string {
  const octets = IPV4.exec(text)?.slice(1).map(Number);
  if (octets?.every((octet) => octet < 256)) return octets.join('.');
  const url = `http://[${text.replace(/^\[(.*)]$/, '$1')}]`;
  if (!URL.canParse(url)) throw new ValueError(`"${text}" is not an IP address; host names are not looked up.`);
  const [head, tail = []] = new URL(url).hostname
    .slice(1, -1)
    .split('::')
    .map((part) => part.split(':').filter(Boolean));
  const full = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail].join(':');
  return full.startsWith('0:0:0:0:0:ffff:') ? addressOfNumber(addressNumber(full) & 0xffffffffn) : full;
}

export function addressNumber(address: string): bigint {
  return address.includes(':')
    ? address.split(':').reduce((sum, group) => (sum << 16n) + BigInt(`0x${group}`), 0n)
    : address.split('.').reduce((sum, octet) => (sum << 8n) + BigInt(octet), 0n);
}

export function addressOfNumber(number: bigint): string {
  const parts = (count: number, bits: number): bigint[] =>
    Array.from({ length: count }, (_, i) => BigInt.asUintN(bits, number >> BigInt(bits * (count - 1 - i))));
  if (number < 2n ** 32n) return parts(4, 8).join('.');
  return parts(8, 16)
    .map((group) => group.toString(16))
    .join(':');
}
