// The map: a tile for each file and folder, as large as its number of files.
const SMALLEST_TILE = 60; // square pixels

// Halve the nodes by size and the longer side with them, which keeps the tiles near square.
function divide(nodes, box, place) {
  if (nodes.length < 2 || box.width * box.height < SMALLEST_TILE) return place(nodes, box);
  const total = nodes.reduce((sum, node) => sum + node.size, 0);
  let taken = nodes[0].size;
  let cut = 1;
  while (cut < nodes.length - 1 && taken + nodes[cut].size / 2 <= total / 2) taken += nodes[cut++].size;
  const [side, edge] = box.width > box.height ? ["width", "left"] : ["height", "top"];
  const length = (box[side] * taken) / total;
  divide(nodes.slice(0, cut), { ...box, [side]: length }, place);
  divide(nodes.slice(cut), { ...box, [side]: box[side] - length, [edge]: box[edge] + length }, place);
}

function drawMap({ node: chosen, folder, rule }) {
  const map = byId("map");
  // Nodes that are too small to tell apart share a tile, which leads to the first.
  const placeAtDepth = (depth) => (nodes, box) => {
    const [node] = nodes;
    const name = slashed(node, node.name);
    const tile = Object.assign(linkTo(node, rule), { tabIndex: -1, title: `${name}: ${inWords(node, rule)}` });
    tile.dataset.path = node.path;
    for (const [property, pixels] of Object.entries(box)) tile.style[property] = `${pixels}px`;
    // A folder with room to spare shows what is in it, and is itself only a frame.
    const isOpened = isFolder(node) && depth < 2 && box.width > 180 && box.height > 140;
    tile.classList.toggle("opened", isOpened);
    tile.classList.toggle("chosen", nodes.includes(chosen));
    if (!isOpened) tile.append(bands(sharesOf(nodes, rule)));
    if (box.width > 48 && box.height > 28) {
      const label = element("span", { className: "label" }, name);
      if (!isOpened && box.width > 70 && box.height > 52) label.append(element("small", {}, inWords(node, rule)));
      tile.append(label);
    }
    map.append(tile);
    if (isOpened) {
      const inside = { left: box.left + 4, top: box.top + 22, width: box.width - 8, height: box.height - 26 };
      divide(contentsOf(node), inside, placeAtDepth(depth + 1));
    }
  };
  map.replaceChildren();
  const whole = { left: 0, top: 0, width: map.clientWidth, height: map.clientHeight };
  if (folder.size) divide(contentsOf(folder), whole, placeAtDepth(0));
}
