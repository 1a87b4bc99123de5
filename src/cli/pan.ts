#!/usr/bin/env node
import { pan } from './launcher/launchers.js';
import { runLauncher } from './launcher/run-launcher.js';
import { exitWith } from './process.js';

exitWith(await runLauncher(pan, process.argv.slice(2)));
