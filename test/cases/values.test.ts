import { testGroup } from '../support/cases/suites.js';

testGroup('values');
