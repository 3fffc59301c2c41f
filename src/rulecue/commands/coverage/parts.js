// What the map and the lists are made of.
const byId = (id) => document.getElementById(id);

// Strings are appended as text nodes, so no name is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// How the files of these nodes divide: by state or, where a rule is chosen, by whether it governs them.
function sharesOf(nodes, rule) {
  const sum = (part) => nodes.reduce((total, node) => total + (part(node) ?? 0), 0);
  if (!rule) return Object.keys(STATES).map((state) => [state, sum((node) => node.states.get(state))]);
  const lit = sum((node) => node.rules.get(rule));
  return [["lit", lit], ["unlit", sum((node) => node.size) - lit]];
}

// Even one file in thousands gets a band that can be seen.
function bands(shares, className = "") {
  const band = ([name, files]) => element("span", { className: name, style: `flex: ${files} 0 3px` });
  return element("span", { className: `bands ${className}` }, ...shares.filter(([, files]) => files).map(band));
}

function inWords(node, rule) {
  if (!rule) return statesInWords(node);
  if (isFolder(node)) return `${number(node.rules.get(rule) ?? 0)} of ${number(node.size)} under this rule`;
  return node.rules.has(rule) ? "under this rule" : "not under this rule";
}

// A folder keeps the chosen rule lit. A file shows all its own rules instead.
const linkTo = (node, rule, ...children) => element("a", { href: addressOf(node, isFolder(node) && rule) }, ...children);

// A long path breaks after a slash.
const pathText = (path) => element("span", { className: "name" }, ...path.split(/(?<=\/)/).flatMap((part) => [part, element("wbr")]));

function nodeRow(node, name, facts, rule) {
  const text = element("span", {}, pathText(slashed(node, name)), element("small", {}, facts));
  return linkTo(node, rule, bands(sharesOf([node], rule), "swatch"), text);
}

function ruleRow(rule, ...facts) {
  const about = element("small", {}, facts.filter(Boolean).join(" · "));
  const text = element("span", {}, pathText(rule.path), about);
  return element("a", { href: addressOf(homeOf(rule), rule) }, text);
}

const ROWS_AT_ONCE = 1000;
const stopsOf = (list) => [...list.querySelectorAll("a, button")];

// A list is one stop for the Tab key, however long it is.
function makeStop(list, stop) {
  for (const each of stopsOf(list)) each.tabIndex = each === stop ? 0 : -1;
}

function fill(list, items, row, whenEmpty = "", firstRows = ROWS_AT_ONCE) {
  const addFrom = (start) => {
    const rows = items.slice(start, start + (start ? ROWS_AT_ONCE : firstRows)).map(row);
    list.append(...rows.map((each) => element("li", {}, each)));
    const left = items.length - start - rows.length;
    if (left) {
      const more = element("li", {}, element("button", {}, `Show more (${number(left)} left)`));
      more.onclick = () => {
        more.remove();
        addFrom(start + rows.length).focus();
      };
      list.append(more);
    }
    makeStop(list, rows[0]);
    return rows[0];
  };
  list.replaceChildren();
  if (items.length) addFrom(0);
  else if (whenEmpty) list.append(element("li", { className: "empty" }, whenEmpty));
  // This comes last because an empty list may be hidden, and a hidden list cannot be scrolled.
  list.scrollTop = 0;
}

for (const list of document.querySelectorAll("ul, ol")) {
  list.addEventListener("focusin", ({ target }) => makeStop(list, target));
  list.addEventListener("keydown", (event) => {
    const stops = stopsOf(list);
    const at = stops.indexOf(event.target);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: stops.length }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    stops[Math.max(0, Math.min(to, stops.length - 1))]?.focus();
  });
}
