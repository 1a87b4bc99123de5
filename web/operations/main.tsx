import { mount } from '../shared/mount.js';

mount(<h1>samovar</h1>);
