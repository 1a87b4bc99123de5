// What to do in place of the things that need Hadoop, a vendor's product or someone's own .jar.

const PLUGIN = 'write the step as a samovar plugin';

const types = (...ids: string[]): RegExp => new RegExp(`^The (step|job entry) type "(${ids.join('|')})"$`, 'i');
const javaClasses = (prefix: string): RegExp => new RegExp(`^The Java (class|class or method|constructor) ${prefix}`);

/** The first line whose pattern fits a finding's subject gives its advice. */
const table: [subject: RegExp, advice: string][] = [
  [
    types('HadoopTransJobExecutorPlugin'),
    'Call the mapper and the reducer as mappings of one transformation, with Sort rows between them.',
  ],
  [
    types('Hadoop(Job|PigScript)ExecutorPlugin', 'OozieJobExecutor', 'SparkSubmit'),
    "Submit the job from a Shell entry, with the cluster's own command.",
  ],
  [types('(EMR|Hive)JobExecutorPlugin'), 'Submit the job from a Shell entry, with `aws emr add-steps`.'],
  [types('HadoopCopyFilesPlugin'), 'Use Copy files on a mounted or mapped path, or `hdfs dfs -put` in a Shell entry.'],
  [types('Sqoop(Im|Ex)port'), 'Copy the table with Table input and Table output, or run `sqoop` from a Shell entry.'],
  [/^The file system "(hdfs|hc|maprfs|webhdfs):"/, 'HDFS can be mounted through its NFS gateway.'],
  [
    types('HBase\\w+', 'CouchDbInput', 'ElasticSearch\\w*', 'Splunk\\w+', 'Neo4j\\w+'),
    "Use REST client with the server's HTTP API.",
  ],
  [types('Cassandra\\w+', 'SSTableOutput'), 'Exchange CSV files with `cqlsh` or `dsbulk`, from a Shell entry.'],
  [types('Orc(In|Out)put'), 'Use Parquet files instead.'],
  [
    types('Salesforce\\w+', 'Zendesk\\w+', 'CiviCrm\\w+', 'OpenERP\\w+', '.*Google.*', 'Sap\\w*Input'),
    "Use REST client with the vendor's API, and JSON input for its answers.",
  ],
  [
    types('.*Bulk_?Load(er)?', 'GPLoad', 'TeraFast\\w*', 'InfobrightOutput', 'LucidDB\\w+', '\\w+AgileMart'),
    "Use Table output, or write a file and run the vendor's loader from a Shell entry.",
  ],
  [
    types('(Mondrian|Olap)Input'),
    'Query the tables behind the cube with Table input, or send the MDX to its XMLA server with HTTP post.',
  ],
  [types('Palo\\w+'), "Use HTTP client with Jedox's HTTP API."],
  [
    types('PentahoReportingOutput'),
    'Fetch the report from a Pentaho Server with HTTP client, or fill a template with Microsoft Excel writer.',
  ],
  [
    types('DataRefineryBuildModel', 'DATASOURCE_PUBLISH', 'CreateSharedDimensions'),
    "It only prepares a model for Pentaho Server. Remove it, or upload the model with that server's REST API.",
  ],
  [
    types('TDEOutputPlugin', '\\w*Hyper\\w*', '\\w*Tableau\\w*'),
    'Write a CSV file or a table, and let Tableau make the extract.',
  ],
  [
    types('Gis\\w+', 'SetSRS', 'ShapeFileReader', '(OGR|KML|GML)File\\w+'),
    "Convert the data with GDAL's `ogr2ogr` from a Shell entry, and do the geometry in PostGIS.",
  ],
  [/^The value "GEOMETRY_\w+"/, "It is GeoKettle's. Do the geometry in PostGIS, with Database join."],
  [types('(SAS|Stata|SPSS)(In|Out)put'), 'Read or write the file with pandas, in a CPython script executor.'],
  [types('PythonExecutor'), 'Move the script to a CPython script executor.'],
  [
    types('RScript\\w*', '\\w*(Ruby|Groovy|Weka|Python)\\w*'),
    'Write the rows to a file, and run the script from a Shell entry.',
  ],
  [types('Script'), 'Move the script to a Modified JavaScript value step.'],
  [types('Rule(Executor|Accumulator)'), 'Write the rules with Filter rows, Switch / case or a script.'],
  [types('XMLInputSax'), 'Use Get data from XML, which replaced it.'],
  [
    types('Socket(Reader|Writer)', 'GetSlaveSequence'),
    'It is for a cluster of Carte servers. Run the transformation as one, or with workers.',
  ],
  [types('Jms2?\\w+'), 'Use the MQTT steps, if the broker speaks MQTT as ActiveMQ does.'],
  [types('MQTT\\w+'), 'Use the MQTT consumer and producer that came with PDI 8.'],
  [types('Amqp(Consumer|Producer)'), 'Use the step IC AMQP.'],
  [types('Kafka(Consumer|Producer)'), 'Use the Kafka consumer and producer that came with PDI 8.'],
  [types('Redis\\w+'), 'Use Redis input and Redis output, or `redis-cli` from Execute a process.'],
  [types('HL7\\w+'), `Split the messages with Split field to rows and Split fields, or ${PLUGIN} on an HL7 library.`],
  [types('TALEND_JOB_EXEC'), "Run the script in Talend's export from a Shell entry."],
  [types('SNMP_TRAP', 'SEND_NAGIOS_PASSIVE_CHECK'), 'Run `snmptrap` or `send_nsca` from a Shell entry.'],
  [types('FileStream'), 'Read the file with Text file input, in a job that repeats.'],
  [types('Dummy(Step|Plugin|Job)'), "It is Kettle's example of a plugin. Use Add constants or Copy files."],
  [types('SSH2_(GET|PUT)'), 'Use Get a file with SFTP or Put a file with SFTP, which replaced it.'],
  [types('AccessOutput'), 'Use Table output, with an ODBC connection to the Access file.'],
  [types('SoapCall'), 'Send the request with HTTP post, or use Web services lookup.'],
  [types('ExecuteTests'), 'Run `samovar test`, which compares the rows of steps with expected ones.'],
  [types('IvyLoader'), 'It fetches jars, which samovar does not load. Remove it.'],
  [types('.*'), `It comes from a plugin's .jar. Replace it with other steps, or ${PLUGIN}.`],
  [
    javaClasses('(com\\.alibaba\\.fastjson|com\\.fasterxml|org\\.codehaus|org\\.json|net\\.sf\\.json)'),
    "Use JSON.parse in JavaScript, json-simple or Gson's elements in Java, or JSON input.",
  ],
  [javaClasses('org\\.joda'), 'Use java.time, which replaced it.'],
  [
    javaClasses('(org\\.apache\\.commons\\.httpclient|okhttp)'),
    'Use java.net.URL, Apache HttpClient 4, or REST client.',
  ],
  [javaClasses('org\\.apache\\.poi'), 'Use Microsoft Excel input and Microsoft Excel writer.'],
  [
    javaClasses('org\\.pentaho\\.di\\.(trans|job)\\b'),
    'To run another file, use Transformation executor or Job executor.',
  ],
  [
    /^The database type "(PDI|KettleThin)"/i,
    'It is a data service of Pentaho Server. Run its transformation as a mapping.',
  ],
  [/^The database type /, 'Point the connection at an ODBC data source, with --connection.'],
  [
    javaClasses('(?!javax?\\.|org\\.pentaho\\.)'),
    `samovar loads no .jar. Run that code with Execute a process, or ${PLUGIN}.`,
  ],
  [/^Injecting /, "Set that setting in the template, or inject it by a key that the step's reference page lists."],
  [/^The setting "smtpCheck"/, 'Turn off "SMTP check". The form of the address is still checked.'],
  [/^Assigning to data\.outputRowMeta /, "Declare the new fields in the step's table of fields."],
  [
    /^The Java (class|member|method|constructor) /,
    `Do that part with steps or with the classes that samovar has, or ${PLUGIN}.`,
  ],
];

export const adviceFor = (subject: string): string | undefined => table.find(([pattern]) => pattern.test(subject))?.[1];
