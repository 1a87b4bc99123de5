#!/usr/bin/env node
import { pan } from './launcher/launchers.js';
import { runLauncher } from './launcher/run-launcher.js';
import { exitAfter } from './process.js';

exitAfter(runLauncher(pan, process.argv.slice(2)));
