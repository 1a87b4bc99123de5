import { listed, named, type Recipe, type Recipes } from '../recipe.js';

const calculator = (...lines: [string, string, string, string?][]): Recipe => ({
  tags: {
    calculation: lines.map(([calc_type, value_type, field_a, field_b], i) => ({
      field_name: `result${i}`,
      calc_type,
      value_type,
      field_a,
      field_b,
    })),
  },
});

const checksum = (checksumtype: string): Recipe => ({
  tags: {
    checksumtype,
    resultfieldName: 'sum',
    resultType: 'hexadecimal',
    compatibilityMode: false,
    ...listed(...named('id', 'name')),
  },
});

const toText = (name: string, conversion_mask: string): Recipe => ({
  tags: { fields: { meta: { name, type: 'String', conversion_mask } } },
});

const edit = (tags: object): Recipe => ({ tags: listed({ in_stream_name: 'name', ...tags }) });
const random = (type: string): Recipe => ({ tags: listed({ name: 'random', type }) });
const pieces = [{ name: 'first' }, { name: 'second' }, { name: 'number', type: 'Integer' }];

export const fieldRecipes: Recipes = ({ rows, fields }) => ({
  'Calculator numbers': calculator(['MULTIPLY', 'Number', 'amount', 'amount'], ['ADD', 'Integer', 'id', 'batch']),
  'Calculator decimals': calculator(['MULTIPLY', 'BigNumber', 'price', 'price'], ['ROUND_1', 'BigNumber', 'price']),
  'Calculator decimal-division': calculator(['DIVIDE', 'BigNumber', 'price', 'batch']),
  'Calculator dates': calculator(['ADD_DAYS', 'Date', 'day', 'batch'], ['YEAR_OF_DATE', 'Integer', 'day']),
  'Calculator text': calculator(['UPPER_CASE', 'String', 'name'], ['ADD', 'String', 'kind', 'name']),
  'CheckSum CRC32': checksum('CRC32'),
  'CheckSum MD5': checksum('MD5'),
  ConcatFields: {
    tags: {
      ConcatFields: { targetFieldName: 'all' },
      separator: ';',
      ...listed(...named('id', 'name', 'amount', 'day')),
    },
  },
  Constant: { tags: listed({ name: 'one', type: 'Integer', nullif: 1 }) },
  CreditCardValidator: { tags: { fieldname: 'card', resultfieldname: 'valid', cardtype: 'issuer' } },
  Dummy: { tags: {} },
  FieldSplitter: { tags: { splitfield: 'name', delimiter: ' ', ...listed(...pieces) } },
  FilterRows: {
    tags: { compare: { condition: { leftvalue: 'amount', function: '>', value: { type: 'Number', text: 5000 } } } },
  },
  FuzzyMatch: {
    from: ['Rows', 'Few'],
    tags: { from: 'Few', lookupfield: 'label', mainstreamfield: 'name', closervalue: true, outputmatchfield: 'match' },
  },
  GetVariable: { tags: listed({ name: 'home', variable: '${user.home}' }) },
  IfNull: { tags: { replaceAllByValue: 0 } },
  MailValidator: { tags: { emailfield: 'email', resultfieldname: 'valid' } },
  NullIf: { tags: listed({ name: 'kind', value: 'A' }) },
  NumberRange: {
    tags: {
      inputField: 'amount',
      outputField: 'range',
      rules: {
        rule: [
          { upper_bound: 5000, value: 'low' },
          { lower_bound: 5000, value: 'high' },
        ],
      },
    },
  },
  RandomCCNumberGenerator: {
    from: [],
    tags: { cardNumberFieldName: 'card', ...listed({ cctype: 'Visa', cclen: 16, ccsize: rows }) },
  },
  'RandomValue number': random('random number'),
  'RandomValue string': random('random string'),
  'RandomValue uuid': random('random uuid'),
  'RandomValue uuid4': random('random uuid4'),
  RegexEval: {
    tags: { script: '(\\S+) (\\S+) (\\d+)', matcher: 'name', allowcapturegroups: true, ...listed(...pieces) },
  },
  ReplaceString: edit({ replace_string: ' ', replace_by_string: '_' }),
  RowGenerator: { from: [], tags: { limit: rows, ...listed(...fields) } },
  SelectValues: { tags: listed(...named(...fields.map(({ name }) => name).reverse())) },
  'SelectValues number-to-text': toText('amount', '#,##0.00'),
  'SelectValues date-to-text': toText('day', 'dd/MM/yyyy HH:mm'),
  'SelectValues date-to-words': toText('day', 'EEE, d MMM yyyy h:mm a z'),
  Sequence: { tags: { valuename: 'number', use_counter: true, start_at: 1, increment_by: 1, max_value: 999_999_999 } },
  SetValueConstant: { tags: listed({ name: 'kind', value: 'D' }) },
  SetValueField: { tags: listed({ name: 'kind', replaceby: 'name' }) },
  SplitFieldToRows3: { tags: { splitfield: 'name', delimiter: ' ', newfield: 'word' } },
  StepMetastructure: { tags: {} },
  StringCut: edit({ cut_from: 1, cut_to: 5 }),
  StringOperations: edit({ trim_type: 'both', lower_upper: 'upper' }),
  'StringOperations capitals': edit({ init_cap: 'yes', digits: 'remove_digits' }),
  SwitchCase: {
    to: ['A', 'Others'],
    tags: { fieldname: 'kind', default_target_step: 'Others', cases: { case: { value: 'A', target_step: 'A' } } },
  },
  SystemInfo: { tags: listed({ name: 'now', type: 'system date (variable)' }, { name: 'today', type: 'today start' }) },
  Validator: { tags: { validator_field: { name: 'name', max_length: 50, regular_expression: '.*\\d' } } },
  ValueMapper: {
    tags: { field_to_use: 'kind', non_match_default: 'other', ...listed({ source_value: 'A', target_value: 'first' }) },
  },
  WriteToLog: { tags: { limitRows: true } },
});
