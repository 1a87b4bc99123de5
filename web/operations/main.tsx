import { mount } from '../shared/mount.js';
import './app.css';
import { App } from './app.js';

mount(<App />);
