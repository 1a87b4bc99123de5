#!/usr/bin/env node
import { exitWith } from './process.js';
import { pan, runLauncher } from './launcher.js';

exitWith(await runLauncher(pan, process.argv.slice(2)));
