// The project as a tree of folders and files, and the questions that the page asks of it.
const data = JSON.parse(document.getElementById("data").textContent);
const STATES = { governed: "governed", overloaded: "overloaded", catch_all: "catch-all only", none: "no rule" };

const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const increase = (counts, key, by = 1) => counts.set(key, (counts.get(key) ?? 0) + by);

const byPath = new Map();
function addNode(name, parent) {
  const path = parent ? (parent.path && `${parent.path}/`) + name : "";
  // `states` and `rules` count the files at or below the node. A file also has a `load`, shared with others like it.
  const node = { name, path, parent, children: new Map(), size: 0, states: new Map(), rules: new Map(), load: null };
  parent?.children.set(name, node);
  byPath.set(path, node);
  return node;
}

function* lineage(node) {
  for (let at = node; at; at = at.parent) yield at;
}

const root = addNode(data.name, null);
for (const [path, loadNumber] of data.files) {
  const file = path.split("/").reduce((folder, name) => folder.children.get(name) ?? addNode(name, folder), root);
  file.load = data.loads[loadNumber];
  for (const node of lineage(file)) {
    node.size += 1;
    increase(node.states, file.load.state);
    for (const rule of file.load.rules) increase(node.rules, data.rules[rule]);
  }
}

const isFolder = (node) => !node.load;
const slashed = (node, text) => text + (isFolder(node) ? "/" : "");
const contentsOf = (folder) => [...folder.children.values()].sort((a, b) => b.size - a.size);

function* filesIn(node) {
  if (!isFolder(node)) yield node;
  for (const child of node.children.values()) yield* filesIn(child);
}

function statesInWords(node) {
  if (!isFolder(node)) return STATES[node.load.state];
  const present = Object.keys(STATES).filter((state) => node.states.has(state));
  present.sort((a, b) => node.states.get(b) - node.states.get(a));
  return present.map((state) => `${number(node.states.get(state))} ${STATES[state]}`).join(", ");
}

// The innermost folder that holds all the rule's files.
function homeOf(rule) {
  const holdsAll = (node) => isFolder(node) && node.rules.get(rule) === root.rules.get(rule);
  let home = root;
  for (let inner = root; inner; inner = contentsOf(home).find(holdsAll)) home = inner;
  return home;
}

// For each rule, the number of files whose held write gets it cut, or only named.
function overloadsIn(folder) {
  const counts = new Map();
  for (const { load } of filesIn(folder)) {
    for (const at of [...load.cut, ...load.named]) increase(counts, data.rules[at]);
  }
  return counts;
}

// Files with the same rules would fill the list, so the first stands for them all.
function heaviestFiles(folder) {
  const groups = new Map();
  for (const file of filesIn(folder)) {
    if (!groups.has(file.load)) groups.set(file.load, { file, others: -1 });
    groups.get(file.load).others += 1;
  }
  return [...groups.values()].filter(({ file }) => file.load.chars).sort((a, b) => b.file.load.chars - a.file.load.chars);
}

// A file with no rule counts for the outermost folder that has no rule at all, or else for its own.
function bareFolders(folder) {
  const counts = new Map();
  for (const file of filesIn(folder)) {
    if (file.load.state !== "none") continue;
    let bare = file.parent;
    while (bare !== folder && bare.parent !== folder && !bare.parent.rules.size) bare = bare.parent;
    increase(counts, bare);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

const plain = (text) => text.normalize().toLowerCase();
const searchable = [...data.rules, ...byPath.values()].filter((item) => item.path).map((item) => ({ item, path: plain(item.path) }));

// A pasted path may be absolute and end in a line number. The page does not know where the project is checked out,
// so the longest ending that starts one of its paths is taken.
function asProjectPath(query) {
  const typed = plain(query).trim().replaceAll("\\", "/").replace(/(:\d+)*:?$|#l\d+(-l\d+)?$/, "").replace(/^\.\/|\/$/g, "");
  if (!/^(~|[a-z]:|file:)?\//.test(typed)) return typed;
  const names = typed.split("/");
  const endings = names.map((_, at) => names.slice(at).join("/"));
  return endings.find((ending) => searchable.some(({ path }) => path.startsWith(ending))) ?? typed.replace(/^\//, "");
}

// Returns the items with every word in their path: first the ones that end with what was typed, then the shorter.
function search(query) {
  const words = asProjectPath(query).split(/\s+/);
  const found = [];
  for (const { item, path } of searchable) {
    if (words.every((word) => path.includes(word))) found.push({ item, ends: `/${path}`.endsWith(`/${words.at(-1)}`) });
  }
  return found.sort((a, b) => b.ends - a.ends || a.item.path.length - b.item.path.length).map(({ item }) => item);
}

// An address names paths, so that it still leads to the same place when the page is made again.
// `share` is an entry of the legend, whose files are then listed.
function addressOf(node, rule, share) {
  const encoded = (path) => path.split("/").map(encodeURIComponent).join("/");
  return `#${encoded(node.path)}${rule ? `?rule=${encoded(rule.path)}` : ""}${share ? `?show=${share}` : ""}`;
}

function placeAt(address) {
  const decoded = (text) => new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text");
  const [where, share] = address.slice(1).split("?show=");
  const [path, rulePath] = where.split("?rule=").map(decoded);
  const names = path.split("/").filter(Boolean);
  const missing = byPath.has(names.join("/")) ? [] : [path];
  while (!byPath.has(names.join("/"))) names.pop();
  const rule = data.rules.find((each) => each.path === rulePath);
  if (rulePath && !rule) missing.push(rulePath);
  const node = byPath.get(names.join("/"));
  return { node, folder: isFolder(node) ? node : node.parent, rule, share, missing };
}
