// Draws the place that the address names, and the results of a search.
const RANKED = 25;
// Results are drawn again for every key, so only a few come at first.
const FIRST_RESULTS = 30;
const characters = (chars) => counted(chars, "character");
const within = (folder, node) => node.path.slice(folder.path && folder.path.length + 1) || ".";
const factsOf = (node, rule) => inWords(node, rule) + (node.load?.chars ? ` · ${characters(node.load.chars)}` : "");
const meaningsOfShares = (rule) => (rule ? { lit: `under ${rule.path}`, unlit: `not under ${rule.path}` } : STATES);

function drawHeader({ node, folder, rule, share, missing }) {
  const crumb = (each) => [each === node ? each.name : linkTo(each, rule, each.name), isFolder(each) ? " / " : ""];
  byId("trail").replaceChildren(...[...lineage(node)].reverse().flatMap(crumb));
  const meanings = { ...meaningsOfShares(rule), overloaded: "overloaded (too many rules to send whole, so sections are chosen)" };
  const key = ([name, files]) => {
    const parts = [bands([[name, 1]], "swatch"), `${number(files)} ${meanings[name]}`];
    if (!files) return element("span", {}, ...parts);
    // A second click on a count shows the whole folder again.
    const isChosen = name === share;
    return element("a", { href: addressOf(folder, rule, !isChosen && name), ariaCurrent: String(isChosen) }, ...parts);
  };
  byId("legend").replaceChildren(...sharesOf([folder], rule).map(key));
  byId("notice").textContent = missing.length ? `This page has no ${missing.join(" and no ")}. This is the nearest place.` : "";
  document.title = `Rule coverage: ${data.name}${node.path && `/${node.path}`}`;
}

function drawContents({ folder, rule }) {
  byId("contents-title").textContent = `Contents: ${counted(folder.size, "file")}`;
  fill(byId("contents"), contentsOf(folder), (node) => nodeRow(node, node.name, factsOf(node, rule), rule), "No files.");
}

function drawShare({ folder, rule, share }) {
  const files = [...filesIn(folder)].filter((file) => new Map(sharesOf([file], rule)).get(share));
  byId("contents-title").textContent = `${counted(files.length, "file")}: ${meaningsOfShares(rule)[share]}`;
  fill(byId("contents"), files, (file) => nodeRow(file, within(folder, file), factsOf(file, rule), rule), "No files.");
}

function drawList(place) {
  if (place.query.trim()) drawResults(place.query);
  else if (Object.hasOwn(meaningsOfShares(place.rule), place.share)) drawShare(place);
  else drawContents(place);
}

function markInContents({ node }) {
  const list = byId("contents");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = stopsOf(list).find((each) => each.getAttribute("href") === addressOf(node));
  if (!row) return;
  row.setAttribute("aria-current", "true");
  makeStop(list, row);
  row.scrollIntoView({ block: "nearest" });
}

function drawResults(query) {
  const found = search(query);
  const row = (item) =>
    item.children ? nodeRow(item, item.path, factsOf(item)) : ruleRow(item, "rule", counted(root.rules.get(item), "file"));
  byId("contents-title").textContent = `${counted(found.length, "result")} in the whole project`;
  fill(byId("contents"), found, row, "No path has these words.", FIRST_RESULTS);
}

function drawRankings({ folder }) {
  const fileRow = ({ file, others }) => {
    const facts = `${characters(file.load.chars)} · ${counted(file.load.rules.length, "rule")} · ${statesInWords(file)}`;
    return nodeRow(file, within(folder, file), facts + (others ? ` · and ${number(others)} more like it` : ""));
  };
  fill(byId("heaviest-files"), heaviestFiles(folder).slice(0, RANKED), fileRow, "No file here has a rule.");
  const rules = [...folder.rules].sort(([a], [b]) => b.chars - a.chars).slice(0, RANKED);
  const heavyRow = ([rule, files]) => ruleRow(rule, characters(rule.chars), counted(files, "file"));
  fill(byId("heaviest-rules"), rules, heavyRow, "No file here has a rule.");
  const bareRow = ([bare, files]) => {
    const share = files === bare.size ? counted(files, "file") : `${counted(files, "file")} directly in it`;
    return nodeRow(bare, within(folder, bare), `${share} with no rule`);
  };
  fill(byId("bare-folders"), bareFolders(folder).slice(0, RANKED), bareRow, "Every file here has a rule.");
}

function drawRule({ folder, rule }) {
  const files = [...filesIn(folder)].filter((file) => file.rules.has(rule));
  const total = root.rules.get(rule);
  const reach = files.length === total ? counted(total, "file") : `${number(files.length)} of its ${counted(total, "file")} are here`;
  byId("details-title").textContent = rule.path;
  const facts = [reach, characters(rule.chars), rule.description].filter(Boolean).join(" · ");
  byId("facts").replaceChildren(`${facts} · `, linkTo(folder, null, "Show all rules"));
  fill(byId("files"), files, (file) => nodeRow(file, file.path, factsOf(file)));
}

function drawRulesOfFolder(folder) {
  const rules = [...folder.rules].sort((a, b) => b[1] - a[1]);
  byId("details-title").textContent = `${counted(rules.length, "rule")} in ${folder.name}/`;
  const overloads = overloadsIn(folder);
  fill(byId("rules"), rules, ([rule, files]) => {
    const harm = overloads.has(rule) && `not whole for ${number(overloads.get(rule))}`;
    return ruleRow(rule, counted(files, "file"), harm, characters(rule.chars), rule.description);
  });
}

function drawRulesOfFile(file) {
  const { rules, chars, cut, named } = file.load;
  byId("details-title").textContent = `${counted(rules.length, "rule")} for ${file.name}`;
  const facts = [statesInWords(file), chars && characters(chars)];
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  fill(byId("rules"), rules, (at) => {
    const fate = (cut.includes(at) && "sections are chosen") || (named.includes(at) && "only named");
    return ruleRow(data.rules[at], fate, characters(data.rules[at].chars), data.rules[at].description);
  });
}

function drawDetails(place) {
  for (const id of ["facts", "rules", "files"]) byId(id).replaceChildren();
  if (!isFolder(place.node)) drawRulesOfFile(place.node);
  else if (place.rule) drawRule(place);
  else drawRulesOfFolder(place.node);
}

let shown = {};

function draw() {
  // The search is kept in the browser's history, so that Back returns to its results.
  const place = { ...placeAt(location.hash), query: history.state?.query ?? "" };
  const focused = document.activeElement;
  const wasInDetails = byId("details").contains(focused);
  // Choosing a file leaves its folder's lists as they are, with their scrolling and their focus.
  const isNewFolder = place.folder !== shown.folder || place.rule !== shown.rule;
  const isNewList = isNewFolder || place.share !== shown.share || place.query !== shown.query;
  if (isNewList) drawList(place);
  if (isNewFolder) drawRankings(place);
  byId("search").value = place.query;
  drawHeader(place);
  drawDetails(place);
  drawMap(place);
  markInContents(place);
  // The link that was followed may be gone, and the keyboard would start again from the top.
  const isNewRule = Boolean(place.rule) && place.rule !== shown.rule;
  if (!focused.isConnected) {
    const stopIn = (id) => byId(id).querySelector("[tabindex='0']");
    (((isNewRule || (wasInDetails && !isFolder(place.node))) && stopIn("details")) || stopIn("contents"))?.focus({ preventScroll: true });
  }
  // A narrow page scrolls. A file or a rule is answered in the details, and a folder at the top, under its name.
  if (shown.node && !place.query && (isNewRule || !isFolder(place.node))) byId("details").scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
  shown = place;
}

byId("search").addEventListener("input", ({ target }) => {
  shown.query = target.value;
  drawList(shown);
  history.replaceState({ query: target.value }, "");
});
byId("search").addEventListener("keydown", (event) => {
  const [first] = stopsOf(byId("contents"));
  if (!first || event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
  event.preventDefault();
  first.focus();
  if (event.key === "Enter" && event.target.value.trim()) first.click();
});
// A link to the present place changes no address, and must still end the search in a way that Back can undo.
addEventListener("click", (event) => {
  if (!shown.query || event.target.closest("a")?.hash !== location.hash) return;
  event.preventDefault();
  history.pushState(null, "");
  draw();
});
addEventListener("popstate", draw);
addEventListener("resize", () => drawMap(shown));
draw();
