#!/usr/bin/env node
import { kitchen } from './launcher/launchers.js';
import { runLauncher } from './launcher/run-launcher.js';
import { exitWith } from './process.js';

exitWith(await runLauncher(kitchen, process.argv.slice(2)));
