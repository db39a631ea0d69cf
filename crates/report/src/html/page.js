// Draws the page from the data that `html/mod.rs` writes. Every text goes in as a text node, never as markup.

/**
 * @typedef {{title: string, place: number, size: number, align: number | null, padding: number, bits: boolean,
 *   segments: number[][], rows: number[][], whole: number[]}} RecordData
 * @typedef {{name: string, word: number, line: number, records: RecordData[]}} Target
 * @typedef {{search: string, columns: [number[], string, number | null][], differences: number[][]}} Entry
 * @typedef {{texts: string[], targets: Target[], entries: Entry[], unresolved: string[][], note: string | null,
 *   grouped: boolean}} Data
 * @typedef {{entry: Entry, record: RecordData, index: number, size: number, padding: number}} Item
 */

const ITEM_HEIGHT = 52;
const HUES = [255, 150, 305, 200, 355];
const inChinese = document.documentElement.lang.startsWith("zh");

/** @type {(english: string, chinese: string) => string} */
const say = (english, chinese) => (inChinese ? chinese : english);

/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @type {(parent: HTMLElement, children: Iterable<Node>) => HTMLElement} */
function fill(parent, children) {
  for (const child of children) parent.append(child);
  return parent;
}

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const [list, items, main, why] = ["list", "items", "record", "why"].map(byId);
const search = /** @type {HTMLInputElement} */ (byId("search"));
const sort = /** @type {HTMLSelectElement} */ (byId("sort"));

/** @type {Item[]} */
const all = data.entries.map((entry, index) => {
  const records = entry.columns.flatMap(([targets, , place]) => (place === null ? [] : data.targets[targets[0]].records[place]));
  const most = (/** @type {"size" | "padding"} */ key) => Math.max(...records.map((record) => record[key]));
  return { entry, record: records[0], index, size: most("size"), padding: most("padding") };
});
let shown = all;
/** @type {Item | undefined} */
let chosen;

/** @param {number} bits */
function amount(bits) {
  const [bytes, rest] = [Math.floor(bits / 8), bits % 8];
  const whole = bytes || !rest ? `${bytes} ${say(bytes === 1 ? "byte" : "bytes", "字节")}` : "";
  return `${whole} ${rest ? `${rest} ${say(rest === 1 ? "bit" : "bits", "位")}` : ""}`.trim();
}

/** @param {string} sentence What stands between backticks is code. */
const withCode = (sentence) => sentence.split("`").map((part, index) => (index % 2 ? make("code", "", part) : part));

/** @type {(heading: string, sentences: number[]) => void} */
function explain(heading, sentences) {
  const lines = sentences.map((sentence) => make("li", "", ...withCode(data.texts[sentence])));
  why.replaceChildren(make("h2", "", heading), make("ul", "", ...lines));
}

/** @param {Item} item @param {number} position */
function listItem(item, position) {
  const share = make("span", "");
  share.style.width = `${item.size ? (100 * item.padding) / (8 * item.size) : 0}%`;
  const facts = make("div", "facts", make("span", "", amount(8 * item.size)));
  if (item.entry.differences.length) facts.append(make("span", "differs", say("differs", "有差异")));
  else if (item.padding) facts.append(make("span", "", `${amount(item.padding)} ${say("padding", "填充")}`));
  facts.append(make("span", "meter", share));
  const row = make("div", "item", make("div", "name", item.record.title), facts);
  Object.assign(row, { id: `item-${item.index}`, role: "option", ariaSelected: String(item === chosen) });
  Object.assign(row, { ariaPosInSet: String(position + 1), ariaSetSize: String(shown.length), onclick: () => choose(item) });
  row.style.top = `${position * ITEM_HEIGHT}px`;
  return row;
}

function drawList() {
  const first = Math.max(0, Math.floor(list.scrollTop / ITEM_HEIGHT) - 4);
  const visible = shown.slice(first, first + Math.ceil(list.clientHeight / ITEM_HEIGHT) + 8);
  items.style.height = `${shown.length * ITEM_HEIGHT}px`;
  items.replaceChildren(...visible.map((item, index) => listItem(item, first + index)));
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  /** @type {Record<string, (a: Item, b: Item) => number>} */
  const orders = {
    source: () => 0,
    waste: (a, b) => b.padding - a.padding,
    size: (a, b) => b.size - a.size,
    name: (a, b) => Number(a.entry.search > b.entry.search) - Number(a.entry.search < b.entry.search),
    differences: (a, b) => b.entry.differences.length - a.entry.differences.length,
  };
  shown = all.filter((item) => words.every((word) => item.entry.search.includes(word))).sort(orders[sort.value]);
  const unresolved = data.unresolved.length ? say(`, ${data.unresolved.length} unresolved`, `，${data.unresolved.length} 个未确定`) : "";
  byId("count").textContent = say(`${shown.length} of ${all.length} records`, `${shown.length} / ${all.length} 个记录`) + unresolved;
  list.scrollTop = 0;
  choose(shown[0]);
}

/** One map; records inside it open below it. @type {(target: Target, record: RecordData) => HTMLElement} */
function drawMap(target, record) {
  const map = make("div", "map");
  const nested = make("div", "");
  map.style.setProperty("--bits", String(target.word * 8));
  const ruler = Array.from({ length: Math.min(target.word, record.size) }, (_, byte) => make("span", "", `+${byte}`));
  ruler.forEach((label, byte) => (label.style.gridColumn = `${2 + 8 * byte} / span 8`));
  map.append(make("div", "row ruler", ...ruler));

  /** @type {HTMLElement[][]} */
  const piecesOf = record.segments.map(() => []);
  let members = 0;
  const hues = record.segments.map(([label]) => (data.texts[label] ? HUES[members++ % HUES.length] : 0));
  let line = 0;
  for (const [offset, folded, , ...pieces] of record.rows) {
    if (target.line && Math.floor(offset / target.line) > line) {
      line = Math.floor(offset / target.line);
      map.append(make("div", "cache-line", say(`cache line ${line} starts at ${line * target.line}`, `缓存行 ${line} 从 ${line * target.line} 开始`)));
    }
    const row = make("div", "row", make("span", "offset", folded ? "⋮" : String(offset)));
    for (let at = 0; at < pieces.length; at += 4) {
      const [segment, start, columns, lane] = pieces.slice(at, at + 4);
      const piece = drawPiece(target, record.segments[segment], piecesOf[segment], nested, folded);
      piece.style.gridArea = `${lane + 1} / ${start + 2} / auto / span ${columns}`;
      piece.style.setProperty("--hue", String(hues[segment]));
      if (columns < 16 && piece.classList.contains("padding")) piece.textContent = "";
      row.append(piece);
    }
    map.append(row);
  }
  if (record.bits) map.append(make("p", "hint", say("In each byte the most significant bit is on the left.", "每个字节的最高位在左。")));
  return make("div", "", map, nested, drawMembers(record, piecesOf, hues));
}

/** The map's key, which has room for every name. @type {(record: RecordData, piecesOf: HTMLElement[][], hues: number[]) => HTMLElement} */
function drawMembers(record, piecesOf, hues) {
  const headings = [say("offset", "偏移"), say("size", "大小"), say("name", "名称"), say("type", "类型")];
  const rows = record.segments.map(([label, type, , start, bits], index) => {
    const offset = `${Math.floor(start / 8)}${start % 8 ? `:${start % 8}` : ""}`;
    const name = make("td", "", make("span", `swatch${data.texts[label] ? "" : " padding"}`), data.texts[label] || say("padding", "填充"));
    const row = make("tr", data.texts[label] ? "" : "wasted", make("td", "", offset), make("td", "", amount(bits)), name, make("td", "", data.texts[type]));
    row.style.setProperty("--hue", String(hues[index]));
    row.onmouseenter = () => piecesOf[index][0]?.dispatchEvent(new Event("mouseenter"));
    return row;
  });
  return fill(make("table", "members", make("tr", "", ...headings.map((heading) => make("th", "", heading)))), rows);
}

/** @type {(target: Target, segment: number[], siblings: HTMLElement[], nested: HTMLElement, folded: number) => HTMLElement} */
function drawPiece(target, segment, siblings, nested, folded) {
  const [label, type, summary, , , held, ...sentences] = segment;
  const name = data.texts[label] || say("padding", "填充");
  const kind = `piece${data.texts[label] ? "" : " padding"}${folded ? " folded" : ""}`;
  const piece = make("button", kind, folded ? say(`${name}, ${folded} bytes more`, `${name}，另 ${folded} 字节`) : name);
  Object.assign(piece, { ariaLabel: data.texts[summary], tabIndex: siblings.length ? -1 : 0 });
  piece.onmouseenter = piece.onfocus = () => {
    for (const lit of main.querySelectorAll(".lit")) lit.classList.remove("lit");
    for (const sibling of siblings) sibling.classList.add("lit");
    explain(data.texts[summary], sentences);
  };
  if (held >= 0) {
    piece.ariaExpanded = "false";
    piece.onclick = () => {
      const open = [...nested.children].find((child) => child instanceof HTMLElement && child.dataset.member === name);
      for (const sibling of siblings) sibling.ariaExpanded = String(!open);
      if (open) return open.remove();
      const inner = make("section", "nested", make("h3", "", `${name}: ${data.texts[type]}`), ...drawRecord(target, target.records[held]));
      inner.dataset.member = name;
      nested.append(inner);
      inner.scrollIntoView({ block: "nearest" });
    };
  }
  siblings.push(piece);
  return piece;
}

/** @type {(target: Target, record: RecordData) => HTMLElement[]} */
function drawRecord(target, record) {
  /** @type {(name: string, value: string, kind?: string) => HTMLElement} */
  const stat = (name, value, kind = "") => make("div", "", make("dt", "", name), make("dd", kind, value));
  const share = record.padding ? ` (${Math.round((100 * record.padding) / (8 * record.size))}%)` : "";
  const stats = make("dl", "stats", stat(say("size", "大小"), String(record.size)), stat(say("alignment", "对齐"), String(record.align ?? say("not recorded", "未记录"))));
  stats.append(stat(say("padding", "填充"), amount(record.padding) + share, record.padding ? "wasted" : ""));
  if (target.line) stats.append(stat(say("cache lines", "缓存行"), String(Math.ceil(record.size / target.line))));
  stats.onmouseenter = () => explain(record.title, record.whole);
  return [stats, drawMap(target, record)];
}

/** @type {(heading: string, rows: string[][]) => HTMLElement} */
function table(heading, rows) {
  const lines = rows.map((cells) => make("tr", "", ...cells.map((cell) => make("td", "", ...withCode(cell)))));
  return make("section", "card", make("h2", "", heading), fill(make("table", ""), lines));
}

/** @param {Entry["columns"][number]} column */
function drawColumn([targets, label, place]) {
  const target = data.targets[targets[0]];
  const card = make("section", "card", make("h2", "", data.grouped ? `${say("Layout", "布局")} ${label}` : target.name));
  if (data.grouped) card.append(make("p", "others", targets.map((index) => data.targets[index].name).join(", ")));
  if (place === null) card.append(make("p", "hint", say("Not defined on this target.", "在此平台上未定义。")));
  else card.append(...drawRecord(target, target.records[place]));
  return card;
}

/** @param {Item | undefined} item */
function choose(item) {
  chosen = item;
  main.replaceChildren();
  why.replaceChildren();
  if (item) {
    const top = shown.indexOf(item) * ITEM_HEIGHT;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ITEM_HEIGHT - list.clientHeight));
    list.setAttribute("aria-activedescendant", `item-${item.index}`);
    main.append(make("h1", "", item.record.title), make("p", "place", data.texts[item.record.place]));
    main.append(make("div", "columns", ...item.entry.columns.map(drawColumn)));
    const differences = item.entry.differences.map((texts) => texts.map((text) => data.texts[text]));
    if (differences.length) main.append(table(say("What differs, and why", "差异及原因"), differences));
    if (data.note) main.append(make("p", "hint", data.note));
    explain(item.record.title, item.record.whole);
    why.append(make("p", "hint", say("Point at any byte, or reach it with Tab, for its reason.", "指向任一字节，或用 Tab 键选中，可查看原因。")));
  } else {
    main.append(make("p", "hint", say("No record matches.", "没有匹配的记录。")));
  }
  if (data.unresolved.length) main.append(table(say("Unresolved", "未确定的记录"), data.unresolved.slice(0, 200)));
  main.scrollTop = 0;
  drawList();
}

/** @param {KeyboardEvent} event */
function moveInList(event) {
  const page = Math.floor(list.clientHeight / ITEM_HEIGHT);
  /** @type {Record<string, number | undefined>} */
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
  if (event.target === list) Object.assign(steps, { Home: -Infinity, End: Infinity });
  const step = steps[event.key];
  if (event.key === "Enter") /** @type {HTMLElement | null} */ (main.querySelector(".piece"))?.focus();
  else if (step && chosen) choose(shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(chosen) + step))]);
  else return;
  event.preventDefault();
}

list.onscroll = window.onresize = drawList;
list.onkeydown = search.onkeydown = moveInList;
search.oninput = sort.onchange = filter;
document.onkeydown = (event) => {
  if (event.key === "Escape") list.focus();
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
};
byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
};
filter();
