// What to do in the place of the steps and entries that samovar lacks.

const JAVA_PROGRAM = 'Run it as a program of its own, from a Shell entry.';
const CLIENT = "Write the rows to a text file, and load that with the vendor's client from a Shell entry.";
const TABLE_OUTPUT = 'Use Table output, through ODBC if samovar has no driver for the database.';

/** Each pattern matches whole type ids, in any case. The first that matches counts. */
const replacements: [types: string, advice: string][] = [
  [
    'Hadoop(Trans)?JobExecutorPlugin|HadoopPigScript.*|(EMR|Hive)JobExecutorPlugin|OozieJobExecutor|SparkSubmit',
    "Submit the job with the cluster's own command, such as spark-submit, from a Shell entry.",
  ],
  [
    'HadoopCopyFilesPlugin',
    'Use Copy files, with HDFS mounted through its NFS gateway, or `hdfs dfs` in a Shell entry.',
  ],
  ['Sqoop(Import|Export)', 'Use Table input or Table output, with Parquet or text files.'],
  ['Orc(Input|Output)', 'Use Parquet files.'],
  ['HBase.*|CouchDbInput|ElasticSearch.*|Splunk.*|Neo4j.*', "Call the server's HTTP API with REST client."],
  ['Cassandra.*|SSTableOutput', 'Move the rows as CSV, with the COPY command of cqlsh in a Shell entry.'],
  [
    'Salesforce.*|.*Google(Analytics|Sheets|Spreadsheet).*|Zendesk.*|CiviCrm.*|OpenERP.*|Palo.*|Jedox.*',
    "Call the service's API with REST client, and read its answers with JSON input.",
  ],
  [
    'SapInput',
    "Call the function as a web service with Web services lookup, or read SAP's OData API with REST client.",
  ],
  [
    'MondrianInput|OlapInput',
    'Post the MDX query to an XMLA server with HTTP post, or read its tables with Table input.',
  ],
  ['SoapCall', 'Post the request with HTTP post, or use Web services lookup.'],
  [
    'PentahoReportingOutput',
    'Have Pentaho Server make the report, through the HTTP entry, or write it with Microsoft Excel writer.',
  ],
  [
    'DataRefineryBuildModel|DATASOURCE_PUBLISH|CreateSharedDimensions',
    "Keep the model as a Mondrian schema file, and upload that to Pentaho Server's API with REST client.",
  ],
  ['GPLoad|GPBulkLoader', 'Use the PostgreSQL bulk loader, or run gpload from a Shell entry.'],
  ['TeraFast.*|TeraDataBulkLoader|VectorWiseBulkLoader|InfobrightOutput|LucidDB.*|Snowflake.*|.*Redshift.*', CLIENT],
  ['(Table|MonetDB)AgileMart|AccessOutput|MS_ACCESS_BULK_LOAD', TABLE_OUTPUT],
  ['TDEOutputPlugin', 'Write a CSV or Parquet file, which Tableau reads.'],
  ['SASInput|Stata(Input|Output)', 'Read or write the file with pandas, in a CPython script executor.'],
  [
    'GIS.*|OGRFile.*|SetSRS|SRSTransformation|ShapeFileReader',
    "Use ogr2ogr from a Shell entry, or PostGIS's functions in SQL. XBase input reads a shapefile's attributes.",
  ],
  ['HL7.*', 'Receive the messages with an HL7 gateway, and split them with Split fields.'],
  ['Jms2?(Consumer|Producer|Input|Output)', 'Use REST client if the broker has an HTTP API, as ActiveMQ does.'],
  ['MQTT.*', 'Run mosquitto_pub or mosquitto_sub with Execute a process.'],
  ['Amqp(Consumer|Producer)', 'Use the step "IC AMQP".'],
  ['RedisOutputStep', 'Use Redis output, or run redis-cli from a Shell entry.'],
  ['Kafka(Consumer|Producer)', 'Use the Kafka consumer and producer that came with PDI 8.'],
  ['PythonExecutor', 'Use the CPython script executor.'],
  ['RScriptExecutor|Weka.*|KF|TALEND_JOB_EXEC', JAVA_PROGRAM],
  ['Rule(Executor|Accumulator)', 'Write the rules as a Modified JavaScript value or a Switch / case.'],
  ['Script', 'Use Modified JavaScript value.'],
  ['ExecuteTests', 'Run `samovar test`, which compares the rows of steps with expected ones.'],
  ['XMLInputSax', 'Use XML input stream (StAX), or Get data from XML with a prune path.'],
  ['SSH2_GET', 'Use Get a file with SFTP.'],
  ['SSH2_PUT', 'Use Put a file with SFTP.'],
  ['Socket(Reader|Writer)', 'Join the two transformations with a hop or a mapping.'],
  ['GetSlaveSequence', "Use Add sequence with a database's sequence."],
  ['SNMP_TRAP|SEND_NAGIOS_PASSIVE_CHECK', 'Run snmptrap or send_nsca from a Shell entry.'],
  ['DummyPlugin|DummyStep', 'Use Add constants.'],
  ['FileStream', 'Read the file with Text file input, in a job that repeats.'],
];

export function replacementFor(type: string): string {
  const known = replacements.find(([types]) => new RegExp(`^(${types})$`, 'i').test(type));
  return (
    known?.[1] ?? 'samovar loads no .jar. Use other steps, or write this one as a plugin and give it with --plugin.'
  );
}
