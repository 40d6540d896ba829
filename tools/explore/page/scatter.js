// The chart of the points. Those that would cover each other become one mark, with their count.
/* global add, drawPlot, linearAxis, logAxis */
/* exported Scatter */

const MARK_REACH = 8;  // In pixels.

// Logarithmic where the values span more than a factor of 8.
function axisFor(column, points) {
  const least = points.reduce((value, point) => Math.min(value, column.of(point)), Infinity);
  const most = points.reduce((value, point) => Math.max(value, column.of(point)), -Infinity);
  const kind = column.kind === 'plain' && most >= 1e5 ? 'compact' : column.kind;
  if (least > 0 && most > 8 * least) {
    const margin = (most / least) ** 0.05;
    return logAxis(least / margin, most * margin, kind);
  }
  const margin = (most - least) * 0.06 || Math.abs(most) * 0.1 || 1;
  return linearAxis(least - margin, most + margin, kind);
}

// Each point joins a mark within reach, or starts one. The grid finds those that are near.
function gather(points, placeOf) {
  const marks = [];
  const grid = new Map();
  const around = [-1001, -1000, -999, -1, 0, 1, 999, 1000, 1001];
  for (const point of points) {
    const [x, y] = placeOf(point);
    const cell = Math.floor(x / MARK_REACH) * 1000 + Math.floor(y / MARK_REACH);
    const isNear = mark => Math.hypot(mark.x - x, mark.y - y) < MARK_REACH;
    let mark;
    for (const step of around) mark = mark ?? grid.get(cell + step)?.find(isNear);
    if (!mark) {
      mark = {x, y, points: []};
      marks.push(mark);
      grid.set(cell, [...grid.get(cell) ?? [], mark]);
    }
    mark.points.push(point);
  }
  return marks;
}

class Scatter {
  // `explorer` holds the state, and is told what the reader picks.
  constructor(figure, explorer) {
    Object.assign(this, {figure, explorer, marks: [], cursor: null});
    const step = by => () => this.moveCursor(by);
    figure.takeKeys({
      ArrowLeft: step(-1), ArrowRight: step(1), ArrowUp: step(-1), ArrowDown: step(1),
      Enter: () => this.cursor && explorer.pick(this.cursor.points),
    }, 'Click a point to choose it. A larger mark holds several, and a click lists them. ' +
       'Drag a box to set limits. Keys: ← → go from mark to mark, and Enter picks one.');
    this.takePointer();
  }

  markAt([x, y]) {
    const distance = mark => Math.hypot(mark.x - x, mark.y - y);
    return this.marks.filter(mark => distance(mark) < 14).sort((a, b) => distance(a) - distance(b))[0];
  }

  setCursor(mark) {
    this.cursor = mark ?? null;
    this.ring?.remove();
    if (!mark) return this.figure.tell();
    this.ring = add(this.figure.svg, 'circle', {class: 'outline', cx: mark.x, cy: mark.y, r: 11});
    const {points, across, up} = this.explorer;
    const more = mark.points.length > 1 ? `, and ${mark.points.length - 1} more here` : '';
    return this.figure.tell(points.describe(mark.points[0], [across.column, up.column]) + more);
  }

  moveCursor(by) {
    const order = [...this.marks].sort((a, b) => a.x - b.x || a.y - b.y);
    this.setCursor(order.at((Math.max(order.indexOf(this.cursor), -Math.max(by, 0)) + by) % order.length));
  }

  takePointer() {
    const {svg} = this.figure;
    let start = null;
    let box = null;
    const isDrag = ([x, y]) => Math.abs(x - start[0]) > 6 && Math.abs(y - start[1]) > 6;
    svg.addEventListener('pointerdown', event => {
      start = this.marks.length > 0 && event.button === 0 ? this.figure.placeOf(event) : null;
      svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener('pointermove', event => {
      const [x, y] = this.figure.placeOf(event);
      box?.remove();
      if (!start || event.buttons === 0 || !isDrag([x, y])) return this.setCursor(this.markAt([x, y]));
      box = add(svg, 'path', {class: 'line dashed', d: `M${start}H${x}V${y}H${start[0]}Z`});
      return undefined;
    });
    svg.addEventListener('pointerup', event => {
      if (!start) return;
      const end = this.figure.placeOf(event);
      const rangeOf = (axis, i) => [axis.valueAt(start[i]), axis.valueAt(end[i])].sort((a, b) => a - b);
      if (isDrag(end)) {
        this.explorer.limitTo(rangeOf(this.x, 0), rangeOf(this.y, 1));
      } else if (this.markAt(end)) {
        this.explorer.pick(this.markAt(end).points);
      }
      start = null;
    });
  }

  drawMark(svg, mark, showsCount) {
    const {points, onFront} = this.explorer;
    const [first] = mark.points;
    const bound = points.valueOf(first, 'bound');
    let colour = ['compute', 'dma', 'stall', 'core'].includes(bound) ? bound : 'plain';
    if (points.valueOf(first, 'status') !== 'ok') colour = 'light';
    const count = mark.points.length;
    const radius = (onFront.has(first) ? 5 : 3.5) + Math.min(Math.log2(count) * 0.6, 2.5);
    add(svg, 'circle', {class: onFront.has(first) ? `${colour} front` : colour, 'data-count': count,
                        cx: mark.x.toFixed(1), cy: mark.y.toFixed(1), r: radius});
    if (count > 1 && showsCount)
      add(svg, 'text', {class: 'faint', x: mark.x + radius + 1, y: mark.y - 3}, String(count));
  }

  draw(svg, width) {
    const {across, up, plotted, front, onFront, chosen} = this.explorer;
    const bottom = Math.min(Math.max(width * 0.4, 300), 440);
    const former = this.cursor?.points[0];
    this.marks = [];
    if (plotted.length === 0) {
      const middle = {x: width / 2, y: bottom / 2, 'text-anchor': 'middle'};
      add(svg, 'text', middle, 'No point within the limits has both figures.');
      return bottom + 38;
    }
    const y = this.y = axisFor(up.column, plotted).layUp(bottom, 26);
    const x = this.x = axisFor(across.column, plotted).lay(y.margin(), width - 12);
    const titleOf = ({column}) => column.name.replaceAll('_', ' ');
    drawPlot(svg, x, y, titleOf(across), titleOf(up));

    const placeOf = point => [x.at(across.column.of(point)), y.at(up.column.of(point))];
    // Steps, because nothing lies between two designs.
    const steps = front.map(placeOf).map(([left, top], i) => i === 0 ? `M${left} ${top}` : `H${left}V${top}`);
    add(svg, 'path', {class: 'thin', d: steps.join('')});
    this.marks = gather([...front, ...plotted.filter(point => !onFront.has(point))], placeOf);
    const isAlone = mark => this.marks.length < 300 && !this.marks.some(
        other => other !== mark && other.x > mark.x && other.x < mark.x + 24 && Math.abs(other.y - mark.y + 6) < 12);
    for (const mark of [...this.marks].reverse()) this.drawMark(svg, mark, isAlone(mark));
    chosen.forEach((point, i) => {
      if (!plotted.includes(point)) return;
      const [cx, cy] = placeOf(point);
      add(svg, 'circle', {class: 'outline', cx, cy, r: 9});
      add(svg, 'text', {class: 'strong', x: cx - 10, y: cy - 9, 'text-anchor': 'end'}, 'AB'[i]);
    });
    this.cursor = this.marks.find(mark => mark.points[0] === former) ?? null;
    return bottom + 38;
  }
}
