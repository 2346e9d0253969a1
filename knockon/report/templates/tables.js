// Whatever comes from a file is only ever set as text, never as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const number = (digits) => new Intl.NumberFormat("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" }).format;
const [whole, tenths] = [number(0), number(1)];
const FORMATS = {
  text: String,
  name: String,
  whole,
  tenths,
  percent: (share) => `${tenths(100 * share)}%`,
  wholePercent: (share) => `${whole(100 * share)}%`,
  // A chance is shown as 100% only if it is sure.
  chance: (chance) => (chance > 0.99 && chance < 1 ? ">99%" : chance > 0 && chance < 0.01 ? "<1%" : `${whole(100 * chance)}%`),
};
const formatted = (value, format) => (value === null || value === undefined ? "" : FORMATS[format](value));
const SHORT_TABLE_ROWS = 12;

// Draws a table of objects. A column has a key, a title and a format, and may have its own way to `show` a row.
// A long table can be searched and sorted, and shows its first rows until more are asked for.
function drawTable(place, { columns, rows, pageRows = SHORT_TABLE_ROWS, isFixed = false, hasSearch = true, onPick }) {
  let [sorted, shown] = [rows, pageRows];
  const isText = (column) => column.format === "text" || column.format === "name";
  const classOf = (column) => (isText(column) ? `text ${column.format}` : "");
  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search this table" });
  const [body, more] = [element("tbody"), element("button", { className: "more" })];

  function cell(row, column) {
    const text = column.show ? column.show(row) : formatted(row[column.key], column.format);
    const content = onPick && column === columns[0] ? element("button", { onclick: () => onPick(row) }, text) : text;
    const made = element("td", { className: classOf(column) }, ...(text ? [content] : []));
    made.dataset.title = column.title;
    return made;
  }

  function fill() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = (row) => columns.filter(isText).map((column) => row[column.key] ?? "").join(" ").toLowerCase();
    let found = words.length ? sorted.filter((row) => words.every((word) => textOf(row).includes(word))) : sorted;
    // Whoever types a code wants that row, and not every name that has those letters.
    const isCode = (row) => words.length === 1 && row.code?.toLowerCase() === words[0];
    found = [...found.filter(isCode), ...found.filter((row) => !isCode(row))];
    const visible = isFixed ? found : found.slice(0, shown);
    body.replaceChildren(...visible.map((row) => element("tr", {}, ...columns.map((column) => cell(row, column)))));
    if (!found.length) body.append(element("tr", {}, element("td", { className: "text", colSpan: columns.length }, "None.")));
    more.hidden = visible.length === found.length;
    more.textContent = `Show more (${whole(found.length - visible.length)} left)`;
  }

  function sortBy(column, heading) {
    const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : isText(column);
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = isAscending ? "ascending" : "descending";
    const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    const hasValue = (row) => (row[column.key] ?? null) !== null;
    const inOrder = rows.filter(hasValue).sort((a, b) => (isAscending ? 1 : -1) * compare(a[column.key], b[column.key]));
    sorted = [...inOrder, ...rows.filter((row) => !hasValue(row))];
    fill();
  }

  const headings = columns.map((column) => {
    const heading = element("th", { className: isText(column) ? "text" : "", scope: "col" });
    heading.append(isFixed ? column.title : element("button", { onclick: () => sortBy(column, heading) }, column.title));
    return heading;
  });
  search.oninput = fill;
  more.onclick = () => {
    shown = 4 * shown;
    fill();
  };
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
  place.replaceChildren(...(isFixed || !hasSearch ? [] : [search]), table, more);
  fill();
}
