// Gives new list items the rest of their tags, and puts them where Spoon would.
import type { Schema } from '../../../document/settings.js';
import type { ListItems } from '../../../document/settings/list-items.js';
import { settingsByTag } from '../../../document/settings/written.js';
import { insertChild, removeChild, setText, splitPath } from '../../../document/xml-edit.js';
import { element, find, findAll, joinPaths, tagName, type XmlNode } from '../../../document/xml.js';
import { derivedSettings } from './derived.js';
import { elementFrom, template, templateAt, type Template } from './template.js';

type IsNew = (item: XmlNode) => boolean;

/** Where each tag comes among its siblings, or -1. */
const rankIn = ({ children }: Template, { name }: XmlNode): number =>
  children.findIndex(({ tag }) => tagName(tag) === name);

/** Moves a run of children before the first sibling that Spoon writes after them, unless they are there already. */
function place(parent: XmlNode, children: readonly XmlNode[], model: Template): void {
  const rank = Math.max(...children.map((child) => rankIn(model, child)));
  const at = parent.children.findIndex((sibling) => rankIn(model, sibling) > rank);
  if (rank < 0 || at < 0 || at > parent.children.indexOf(children[0])) return;
  for (const child of children) removeChild(parent, child);
  for (const [offset, child] of children.entries()) insertChild(parent, child, at + offset);
}

function fill(node: XmlNode, model: Template): void {
  if (model.isItem && model.text && !node.text) setText(node, model.text);
  for (const part of model.children) {
    if (part.isItem) continue;
    if (!find(node, part.tag)) insertChild(node, elementFrom(part));
    const own = find(node, part.tag) as XmlNode;
    place(node, [own], model);
    fill(own, part);
  }
}

/** The parts of a parallel list belong together by their order, so an item cannot have one that an earlier item lacks. */
function fillParallel(holder: XmlNode, items: ListItems, parts: Template[], isNew: IsNew): void {
  let shared = parts;
  for (const [index, found] of items.find(holder).entries()) {
    if (!isNew(found.children[0])) {
      shared = shared.filter(({ tag }) => find(found, tag));
      continue;
    }
    items.edit(holder, index, (item) => {
      for (const part of shared) {
        const own = find(item, part.tag);
        if (!own) insertChild(item, elementFrom(part));
        else if (!own.text) setText(own, part.text);
      }
    });
  }
}

export function completeLists(schema: Schema, node: XmlNode, model: Template, isNew: IsNew): void {
  for (const { setting, holderPath } of settingsByTag(schema).values()) {
    const { items, parts } = setting;
    if (!items || !parts) continue;
    const path = joinPaths(holderPath, setting.tag);
    const own = templateAt(model, path) ?? template('', '', derivedSettings(parts));

    if (items.areParallel) {
      const partModels = derivedSettings(parts).map((part) => templateAt(own, part.tag) ?? part);
      fillParallel(find(node, holderPath) ?? element('missing'), items, partModels, isNew);
      for (const parent of findAll(node, path)) {
        const run = parent.children.filter((child) => partModels.some(({ tag }) => tagName(tag) === child.name));
        if (run.length && run.every(isNew)) place(parent, run, own);
      }
      continue;
    }

    for (const item of findAll(node, path)) {
      if (isNew(item)) fill(item, own);
      completeLists(parts, item, own, isNew);
    }
    const { parentPath, tag } = splitPath(path);
    for (const parent of findAll(node, parentPath)) {
      const run = findAll(parent, tag);
      if (run.length && run.every(isNew)) place(parent, run, templateAt(model, parentPath) ?? template(''));
    }
  }
}
