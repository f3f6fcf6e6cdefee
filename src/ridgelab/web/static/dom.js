// Making and finding elements, and the page's words in the chosen language.
// Strings become text, except in `showReport`.

/** @import { Texts } from "./types.js" */

/**
 * `node`, which page.html makes sure is of this kind.
 * @type {<Kind>(kind: new () => Kind, node: unknown) => Kind}
 */
export function expected(kind, node) {
  if (node instanceof kind) return node;
  throw new TypeError(`The page has ${node} in place of a ${kind.name}.`);
}

/** @type {(selector: string, root?: ParentNode) => HTMLElement} */
export const one = (selector, root = document) => expected(HTMLElement, root.querySelector(selector));

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
export const all = (selector, root = document) =>
  [...root.querySelectorAll(selector)].map((each) => expected(HTMLElement, each));

/** @type {(selector: string, root?: ParentNode) => HTMLInputElement} */
export const oneInput = (selector, root) => expected(HTMLInputElement, one(selector, root));

/** @type {(selector: string) => HTMLSelectElement} */
export const oneMenu = (selector) => expected(HTMLSelectElement, one(selector));

/** @type {(selector: string) => HTMLDetailsElement} */
export const oneFold = (selector) => expected(HTMLDetailsElement, one(selector));

/** @type {(node: Element) => HTMLElement} */
export const parentOf = (node) => expected(HTMLElement, node.parentElement);

/** @typedef {HTMLElementTagNameMap} Tags */

/** @type {<Tag extends keyof Tags>(tag: Tag, properties?: Partial<Tags[Tag]>, ...children: (Node | string)[]) => Tags[Tag]} */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(text: string, onclick: () => void, className?: string) => HTMLButtonElement} */
export const button = (text, onclick, className = "") => element("button", { onclick, className }, text);

/** @type {(name: string, onclick: () => void) => HTMLButtonElement} */
export const remover = (name, onclick) =>
  Object.assign(button("×", onclick, "link"), { ariaLabel: word("remove", { term: name }) });

/**
 * A button that is really disabled loses the focus.
 * @type {(control: Element, usable: boolean) => void}
 */
export const enable = (control, usable) => control.setAttribute("aria-disabled", String(!usable));

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Show HTML from ridgelab's report renderer, which has escaped the user's text.
 * @type {(host: Element, html: string) => void}
 */
export function showReport(host, html) {
  if (shown.get(host) === html) return;
  shown.set(host, html);
  const template = element("template", { innerHTML: html });
  // The page has the style sheet already, and headings of its own.
  for (const extra of template.content.querySelectorAll("style, h2:empty")) extra.remove();
  setApart(template.content, `${host.id}-`);
  host.replaceChildren(template.content);
}

/**
 * Every report numbers its tables, and the parts of its figures, from 1.
 * @type {(report: ParentNode, prefix: string) => void}
 */
function setApart(report, prefix) {
  for (const each of report.querySelectorAll("[id]")) each.id = prefix + each.id;
  for (const each of report.querySelectorAll("a, use, [clip-path]")) {
    for (const link of each.attributes) {
      if (/href$|^clip-path$/.test(link.name)) link.value = link.value.replace("#", `#${prefix}`);
    }
  }
}

const KEEP_FILE_MS = 60_000;

/** @type {(name: string, content: BlobPart) => void} */
export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

const MAX_LISTED = 12;

/** @type {Texts} */
let words = {};

/** @type {(key: string, values?: Record<string, string | number>) => string} */
export const word = (key, values = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

/** @type {(items: string[]) => string} */
export function listed(items) {
  const shown = items.length > MAX_LISTED ? [...items.slice(0, MAX_LISTED), "…"] : items;
  return shown.join(document.documentElement.lang === "en" ? ", " : "、");
}

/** @type {(lang: string, translated: Texts) => void} */
export function useWords(lang, translated) {
  words = translated;
  document.documentElement.lang = lang === "zh" ? "zh-Hans" : lang;
  for (const each of all("[data-word], [data-label], [data-placeholder]")) {
    const { word: text, label, placeholder } = each.dataset;
    if (text) each.textContent = word(text);
    if (label) each.setAttribute("aria-label", word(label));
    if (placeholder) each.setAttribute("placeholder", word(placeholder));
  }
}
