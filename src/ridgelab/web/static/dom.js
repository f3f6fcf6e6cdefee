// Making and finding elements. Strings become text, except in `showReport`.

export const one = (selector, root = document) => root.querySelector(selector);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (text, onclick, className = "") => element("button", { onclick, className }, text);

/** A button that is really disabled loses the focus. */
export const enable = (control, usable) => control.setAttribute("aria-disabled", !usable);

const shown = new WeakMap();

/** Show HTML from ridgelab's report renderer, which has escaped the user's text. */
export function showReport(host, html) {
  if (shown.get(host) === html) return;
  shown.set(host, html);
  const template = element("template", { innerHTML: html });
  // The page has the style sheet already, and headings of its own.
  for (const extra of all("style, h2:empty", template.content)) extra.remove();
  setApart(template.content, `${host.id}-`);
  host.replaceChildren(template.content);
}

/** Every report numbers its tables, and the parts of its figures, from 1. */
function setApart(report, prefix) {
  for (const each of all("[id]", report)) each.id = prefix + each.id;
  for (const each of all("a, use, [clip-path]", report)) {
    for (const link of each.attributes) {
      if (/href$|^clip-path$/.test(link.name)) link.value = link.value.replace("#", `#${prefix}`);
    }
  }
}

const KEEP_FILE_MS = 60_000;

export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
