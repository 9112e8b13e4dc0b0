// Text from the user's file enters the page through `textContent`, `append` and `Option`, and never as HTML.

export const $ = (id) => document.getElementById(id);

export function create(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Fills a list of choices. The value of each is its position. */
export function setChoices(select, names, chosen) {
  select.replaceChildren(...names.map((name, at) => new Option(name, at)));
  select.selectedIndex = chosen;
}
