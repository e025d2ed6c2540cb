// Elements are built from nodes and text, never from markup, so that whatever a file holds stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function fillDefinitions(list, entries) {
  const items = Object.entries(entries).flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]);
  list.replaceChildren(...items);
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
