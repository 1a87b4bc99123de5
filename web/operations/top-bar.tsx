import { Clock, Eye, User } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useSession } from './common/queries.js';
import { useZone } from './common/zone.js';

const sections = [
  { href: '/', label: 'Tasks', paths: /^\/(task)?$/ },
  { href: '/runs', label: 'Runs', paths: /^\/runs/ },
  { href: '/files', label: 'Files', paths: /^\/files/ },
];

export function TopBar(): ReactNode {
  const [location] = useLocation();
  const { user, isViewer, root } = useSession();
  const { zone, choices, choose } = useZone();
  useEffect(() => {
    scrollTo(0, 0);
  }, [location]);
  return (
    <div className="top-bar">
      <span className="brand" title={root}>
        samovar
      </span>
      <nav aria-label="Sections">
        {sections.map(({ href, label, paths }) => (
          <Link key={href} href={href} aria-current={paths.test(location) ? 'page' : undefined}>
            {label}
          </Link>
        ))}
      </nav>
      <label className="zone">
        <Clock />
        <span>Times in</span>
        <select value={zone} onChange={(event) => choose(event.target.value)}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      </label>
      <span className="user">
        {isViewer ? <Eye /> : <User />}
        {user}
        {isViewer && ' (read-only)'}
      </span>
    </div>
  );
}
