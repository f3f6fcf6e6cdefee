// The columns of the table as it is read now, for the controls that list them.

const listeners = [];

export let columns = [];
export let named = new Map();

/** The column that the file itself weights its cases by. */
export let fileFrequencies = null;

export const labelOf = (name) => named.get(name)?.label ?? name;
export const onColumns = (listener) => listeners.push(listener);

export function useColumns(read, frequencies) {
  [columns, named, fileFrequencies] = [read, new Map(read.map((column) => [column.name, column])), frequencies];
  for (const listener of listeners) listener();
}

/** `first` are the entries that stand before the columns, as pairs of a text and a value. */
export function fillMenu(menu, first, offered) {
  const { value } = menu;
  menu.replaceChildren(...first.map((entry) => new Option(...entry)));
  for (const { name, label } of offered) menu.append(new Option(label, name));
  menu.value = value;
}

export function isCategory({ categories, numbers, logs, centred }, name) {
  const column = named.get(name);
  if (column?.kind === "text" || categories.includes(name)) return true;
  return Boolean(column?.categorical) && ![numbers, logs, centred].some((list) => list.includes(name));
}
