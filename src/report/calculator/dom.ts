export const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;

/** Strings become text, never markup. */
export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
