// Elements are built from nodes and text, never from markup, so that whatever a file holds stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function fillDefinitions(list, entries) {
  const items = Object.entries(entries).flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]);
  list.replaceChildren(...items);
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A short hash of any JSON, to tell whether it has changed. */
export function digest(value) {
  const text = JSON.stringify(value);
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${text.length}.${hash >>> 0}`;
}
