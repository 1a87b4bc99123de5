// The fields that the Kafka consumer gives its sub-transformation.
import { attributeIn } from '../../../document/xml-content.js';
import { find, findAll, type XmlNode } from '../../../document/xml.js';
import type { ReceivedMessage } from '../../../io/network/kafka/consumer.js';
import { custom, type Setting, type SettingsScope } from '../../../sdk/index.js';
import { messageOf } from '../../../values/errors.js';
import { compact } from '../../../values/long.js';
import { valueTypeNamed, type Row, type Value, type ValueType } from '../../../values/value.js';
import { elementWith, replaceRows, rowsOf, type TextRow } from './attributes.js';
import { valueOfBytes } from './values.js';

const parts = {
  Key: { type: 'String', read: ({ key }, type) => valueOfBytes(key, type) },
  Message: { type: 'String', read: ({ value }, type) => valueOfBytes(value, type) },
  Topic: { type: 'String', read: ({ topic }) => topic },
  Partition: { type: 'Integer', read: ({ partition }) => partition },
  Offset: { type: 'Integer', read: ({ offset }) => compact(BigInt(offset)) },
  Timestamp: { type: 'Integer', read: ({ timestamp }) => Number(timestamp) },
} satisfies Record<string, { type: ValueType; read(message: ReceivedMessage, type: ValueType): Value }>;

export interface MessageField {
  part: keyof typeof parts;
  name: string;
  type: ValueType;
}

function readFields(node: XmlNode, { variables }: SettingsScope): MessageField[] {
  const written = findAll(node, 'OutputField');
  const fields = (Object.keys(parts) as MessageField['part'][]).map((part): MessageField => {
    const own = written.findLast(
      ({ markup }) => attributeIn(markup.startTag, 'kafkaName')?.toLowerCase() === part.toLowerCase(),
    );
    if (!own) return { part, name: part, type: parts[part].type };
    const type = part === 'Key' || part === 'Message' ? attributeIn(own.markup.startTag, 'type') : undefined;
    return { part, name: variables.expand(own.text), type: valueTypeNamed(type ?? parts[part].type) };
  });
  return fields.filter(({ name }) => name);
}

const columns = { part: 'Input name', name: 'Output name', type: 'Type' };

const fieldOf = ({ text, markup }: XmlNode): TextRow => ({
  part: attributeIn(markup.startTag, 'kafkaName') ?? '',
  name: text,
  type: attributeIn(markup.startTag, 'type') ?? '',
});

const defaultFields = Object.entries(parts).map(([name, { type }]) => ({ part: name.toLowerCase(), name, type }));

export const messageFields: Setting<MessageField[]> = {
  ...custom(
    'OutputField',
    'The name and type of the key, message, topic, partition, offset and timestamp. One without a name is left out.',
    readFields,
    {
      written: (node) => (find(node, 'OutputField') ? findAll(node, 'OutputField').map(fieldOf) : defaultFields),
      write(node, rows) {
        const wanted = rowsOf(rows, 'OutputField', columns).map(({ part, name, type }) =>
          elementWith('OutputField', { kafkaName: part, type }, name),
        );
        replaceRows(node, findAll(node, 'OutputField'), wanted, fieldOf);
      },
    },
  ),
  label: 'Fields',
  columns,
};

export function rowOfMessage(message: ReceivedMessage, fields: readonly MessageField[]): Row {
  try {
    return fields.map(({ part, type }) => parts[part].read(message, type));
  } catch (cause) {
    const { topic, partition, offset } = message;
    throw new Error(
      `The message at offset ${offset} of ${topic}, partition ${partition}, cannot be read: ${messageOf(cause)}`,
      { cause },
    );
  }
}
