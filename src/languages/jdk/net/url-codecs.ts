import { bytesOfHex, hexOf } from '../codecs.js';
import { raise } from '../objects.js';
import { bytesOf, decoded } from '../strings.js';
import { defineClass } from '../types.js';

const percentEncoded = (text: string, charset?: string): string =>
  hexOf(bytesOf(text, charset)).toUpperCase().replace(/../g, '%$&');

export const urlEncode = (text: string, charset?: string): string =>
  text.replace(/[^\w.* -]+/g, (run) => percentEncoded(run, charset)).replaceAll(' ', '+');

export function urlDecode(text: string, charset?: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) raise('IllegalArgumentException', 'URLDecoder: Illegal escape (%) pattern');
  return text.replaceAll('+', ' ').replace(/(%..)+/g, (run) => decoded(bytesOfHex(run.replaceAll('%', '')), charset));
}

defineClass(
  'URLEncoder',
  'java.net.URLEncoder',
  {},
  {
    'static String encode(String,String=)': urlEncode,
    'static String encode(String,Charset)': urlEncode,
  },
);

defineClass(
  'URLDecoder',
  'java.net.URLDecoder',
  {},
  {
    'static String decode(String,String=)': urlDecode,
    'static String decode(String,Charset)': urlDecode,
  },
);
