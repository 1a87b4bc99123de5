#!/usr/bin/env node
import { exitWith } from './process.js';
import { kitchen, runLauncher } from './launcher.js';

exitWith(await runLauncher(kitchen, process.argv.slice(2)));
