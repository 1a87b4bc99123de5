import { mount } from '../shared/mount.js';
import { commonHeaders, post } from '../shared/request.js';
import { App } from './app.js';
import { followAddress } from './state/session.js';
import './editor.css';

/** Trades the link's token for a key, which this browser keeps for as long as the editor runs. */
async function logIn(): Promise<void> {
  const token = location.hash.slice(1);
  history.replaceState(null, '', location.pathname + location.search);
  // A link that has been used still opens in the browser that used it.
  const key = token && (await post<string>('/login', { token }).catch(() => ''));
  if (key) localStorage.setItem('key', key);
  commonHeaders.authorization = `Bearer ${localStorage.getItem('key') ?? 'none'}`;
}

await logIn();
// A new link to the same port differs only after its #, so the browser does not load it anew.
addEventListener('hashchange', () => location.reload());
followAddress();
mount(<App />);
