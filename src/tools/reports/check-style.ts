import { markup } from '../../formats/html.js';

export const checkStyle = markup`<style>
html { scroll-padding-top: 3.2rem } a { color: #0b5cad } h1 { margin-bottom: .25rem } h1 + p { margin-top: 0 }
[hidden] { display: none !important } .muted, .amount { color: #52606d } .invalid { background: #3e1f47 }
.bar { display: flex; height: .7rem; border-radius: 4px; overflow: hidden; gap: 2px }
.first { padding-left: 1.4rem } .first li { margin-bottom: .6rem } .first li > a { font-weight: 600 }
.chips { display: flex; flex-wrap: wrap; gap: .3rem; margin-top: .2rem; font-size: .85em }
.chips a { background: #f0f4f8; border-radius: 4px; padding: 0 .4rem; color: inherit; text-decoration: none;
  max-width: min(28rem, 75vw); overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
nav { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .6rem; align-items: center; margin-top: 1.5rem;
  padding: .5rem 0; background: #fff; border-bottom: 1px solid #cbd2d9 }
nav a { padding: .25rem .7rem; border-radius: 4px; text-decoration: none } nav a[aria-current=true] { background: #1f2933; color: #fff }
nav input { flex: 1; min-width: 10rem } nav input, nav select { font: inherit; padding: .2rem .5rem }
.view { min-height: 60vh } .view details[open] { margin-bottom: .6rem }
.group, .file { border-bottom: 1px solid #e4e7eb } .group > summary, .file > summary { padding: .4rem 0 }
.group > summary .name { font-weight: 600 } .amount { float: right; margin-left: 1rem; font-size: .9em }
.group > p, .cause { margin: .2rem 0 .2rem 1.2rem } .cause ul { margin: 0; padding-left: 2rem; font-size: .93em; overflow-wrap: anywhere }
.cause li { margin-bottom: .25rem } .note { background: #616e7c } td { overflow-wrap: anywhere }
.file table { width: 100%; font-size: .93em } .file td:nth-child(-n + 3) { overflow-wrap: normal } .file td:nth-child(3) { white-space: nowrap }
g:target rect { stroke: #0b5cad; stroke-width: 5 } tr:has(:target) { background: #fff0c2 }
</style>`;
