#!/usr/bin/env node
import { kitchen } from './launcher/launchers.js';
import { runLauncher } from './launcher/run-launcher.js';
import { exitAfter } from './process.js';

exitAfter(runLauncher(kitchen, process.argv.slice(2)));
