// Importing this file registers every class of the Java library that JavaScript and Java code share.
import './jdk/arrays.js';
import './jdk/big-numbers.js';
import './jdk/codecs.js';
import './jdk/commons-lang.js';
import './jdk/crypto/ciphers.js';
import './jdk/crypto/signing.js';
import './jdk/formats.js';
import './jdk/streams.js';
import './jdk/system.js';
import './jdk/time/classes.js';
import './kettle/database.js';
import './kettle/old-value.js';
import './kettle/result.js';
import './kettle/string-evaluator.js';
import './kettle/class-step.js';
