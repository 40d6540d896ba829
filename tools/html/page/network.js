// The network as boxes in the order in which they run. Every other row goes from right to left.
/* global CHARTS, add, addTitle, format, shorten, textWidth */

const MOST_BOXES = 400;
const BOX = {height: 58, gapAcross: 26, gapDown: 30, margin: 14};

function layBoxes(boxes, width) {
  const room = width - 2 * BOX.margin + BOX.gapAcross;
  const fitting = Math.max(Math.floor(room / (128 + BOX.gapAcross)), 1);
  const columns = Math.min(fitting, boxes.length);
  const pitch = Math.min(room / columns, 220);
  return boxes.map((box, i) => {
    const row = Math.floor(i / columns);
    const column = row % 2 === 0 ? i % columns : columns - 1 - i % columns;
    return {...box, row, width: pitch - BOX.gapAcross, x: BOX.margin + column * pitch,
            y: 2 + row * (BOX.height + BOX.gapDown)};
  });
}

// The corners of the way from one box to a later one, through the gaps between boxes.
// Ways with different `lane`s do not lie on each other.
function routeOf(from, to, isNext, lane) {
  const below = from.y + BOX.height;
  if (isNext && from.row !== to.row) return [[from.x + from.width / 2, below], [to.x + to.width / 2, to.y]];
  if (isNext) {
    const y = from.y + BOX.height / 2;
    return from.x < to.x ? [[from.x + from.width, y], [to.x, y]] : [[from.x, y], [to.x + to.width, y]];
  }
  const [start, end] = [from.x + from.width * 0.72 + 5 * lane, to.x + to.width * 0.16 + 5 * lane];
  const gap = below + 9 + 4 * lane;
  const leaving = [[start, below], [start, gap]];
  if (to.row === from.row) return [...leaving, [end, gap], [end, below]];
  if (to.row === from.row + 1) return [...leaving, [end, gap], [end, to.y]];
  const [side, above] = [to.x - 4 - 3 * lane, to.y - 9 - 4 * lane];
  return [...leaving, [side, gap], [side, above], [end, above], [end, to.y]];
}

function drawArrow(svg, corners) {
  add(svg, 'path', {class: 'thin edge', d: `M${corners.join('L')}`});
  const [[fromX, fromY], [x, y]] = corners.slice(-2);
  const degrees = Math.atan2(y - fromY, x - fromX) * 180 / Math.PI;
  add(svg, 'path', {class: 'arrow', d: 'M0 0L-7 -3.5V3.5Z', transform: `translate(${x} ${y}) rotate(${degrees})`});
}

function drawBox(svg, box, colour, longest) {
  const {x, y, width} = box;
  const isLayer = box.role === 'layer';
  const group = add(svg, 'g', {'data-layer': isLayer ? box.name : undefined});
  const facts = [box.kind, box.shape];
  if (isLayer) facts.push(`on ${box.unit}`, `${format(box.share ?? 0, 'share')} of the cycles`);
  addTitle(group, `${box.name}: ${facts.filter(Boolean).join(', ')}`);
  add(group, 'rect', {class: isLayer ? 'box' : 'port', x, y, width, height: BOX.height, rx: isLayer ? 5 : 16});
  const unit = isLayer ? shorten(box.unit, 50) : '';
  add(group, 'text', {class: 'strong', x: x + 8, y: y + 17}, shorten(box.name, width - 20 - textWidth(unit), 600));
  add(group, 'text', {class: 'faint', x: x + width - 7, y: y + 17, 'text-anchor': 'end'}, unit);
  add(group, 'text', {class: 'faint', x: x + 8, y: y + 32}, shorten(box.kind, width - 16));
  add(group, 'text', {class: 'faint', x: x + 8, y: y + 47}, shorten(box.shape, width - 16));
  if (!isLayer) return;
  const length = Math.max((width - 16) * (box.share / longest || 0), 2);
  add(group, 'rect', {class: colour, x: x + 8, y: y + BOX.height - 7, width: length, height: 4});
}

CHARTS.network = (figure, {boxes}) => {
  figure.stepThroughLayers();
  const longest = Math.max(...boxes.map(box => box.share ?? 0));
  // These are in the order of the series' colours. Any other unit takes the next.
  const units = [...new Set(['dla', 'dma', 'cpu', ...boxes.flatMap(box => box.unit ?? [])])];
  return (svg, width) => {
    const laid = layBoxes(boxes.slice(0, MOST_BOXES), width);
    let detours = 0;
    laid.forEach((box, i) => {
      for (const from of box.from)
        drawArrow(svg, routeOf(laid[from], box, from === i - 1, from === i - 1 ? 0 : detours++ % 4));
    });
    for (const box of laid) drawBox(svg, box, `series${units.indexOf(box.unit) % 6}`, longest);
    const bottom = laid.at(-1).y + BOX.height + (detours > 0 ? 24 : 4);
    if (laid.length === boxes.length) return bottom;
    add(svg, 'text', {x: BOX.margin, y: bottom + 14}, `… and ${boxes.length - laid.length} more, in the table`);
    return bottom + 20;
  };
};
