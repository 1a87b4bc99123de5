import { testDatabaseCases } from '../support/cases/suites.js';

testDatabaseCases('mysql');
