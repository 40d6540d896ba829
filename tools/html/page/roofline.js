// Each layer's speed against the work that it does for each byte, under the hardware's limits.
/* global CHARTS, add, addTitle, chosenLayer, drawPlot, format, logAxis, onChoice, shorten, textWidth */

// The nearest place around a point where a name covers nothing in `taken`. Undefined if none.
function placeName(point, width, taken, plot) {
  const isFree = box => box.left >= plot.left && box.right <= plot.right && box.top >= plot.top &&
      box.bottom <= plot.bottom && taken.every(other => box.right <= other.left ||
          box.left >= other.right || box.bottom <= other.top || box.top >= other.bottom);
  for (let distance = 8; distance < 130; distance += 14) {
    for (const turn of [0, 6, 1, 5, 11, 7, 2, 4, 10, 8, 3, 9]) {
      const [cos, sin] = [Math.cos(turn * Math.PI / 6), Math.sin(turn * Math.PI / 6)];
      const [x, y] = [point.x + distance * cos, point.y + distance * sin];
      const left = x + (Math.sign(Math.round(cos * 10)) - 1) * width / 2;
      const top = y + (sin - 1) * 7;
      const box = {left, right: left + width, top, bottom: top + 14, x, y, isFar: distance > 8};
      if (isFree(box)) return box;
    }
  }
  return undefined;
}

// Returns how many had no room.
function drawNames(svg, points, plot) {
  const taken = points.map(({x, y}) => ({left: x - 6, right: x + 6, top: y - 6, bottom: y + 6}));
  const chosenFirst = [...points].sort((a, b) => (b.name === chosenLayer) - (a.name === chosenLayer));
  let named = 0;
  for (const point of chosenFirst.slice(0, 150)) {
    const isChosen = point.name === chosenLayer;
    const text = shorten(point.name, 130, 600);
    const box = placeName(point, textWidth(text, 600) + 2, taken, plot);
    if (!box) continue;
    taken.push(box);
    ++named;
    if (box.isFar) add(svg, 'path', {class: 'thin', opacity: 0.5, d: `M${point.x} ${point.y}L${box.x} ${box.y}`});
    add(svg, 'text', {class: isChosen ? 'name strong' : 'name', x: box.left + 1, y: box.top + 11}, text);
  }
  return points.length - named;
}

CHARTS.roofline = (figure, {peak, portBytes, points}) => {
  figure.stepThroughLayers();
  onChoice.push(() => figure.draw());
  const ridge = peak / portBytes;
  const intensities = points.map(point => point.intensity);
  const [least, most] = [Math.min(ridge, ...intensities) / 3, Math.max(ridge, ...intensities) * 3];
  const slowest = Math.min(least * portBytes, ...points.map(point => point.speed / 2));
  return (svg, width) => {
    const bottom = points.length > 12 ? 420 : 280;
    const y = logAxis(slowest, peak * 1.8, 'plain').layUp(bottom, 26);
    const x = logAxis(least, most, 'plain').lay(y.margin(), width - 2);
    drawPlot(svg, x, y, 'MACs for each byte moved', 'MACs a cycle');
    add(svg, 'path', {class: 'line', d: `M${x.from} ${y.at(least * portBytes)}L${x.at(ridge)} ${y.at(peak)}H${x.to}`});
    add(svg, 'text', {class: 'faint', x: x.to, y: y.at(peak) - 5, 'text-anchor': 'end'},
        `${format(peak)} MACs a cycle, ${format(portBytes)} bytes a cycle`);
    const placed = points.map(point => ({...point, x: x.at(point.intensity), y: y.at(point.speed)}));
    const unnamed = drawNames(svg, placed, {left: x.from, right: x.to, top: y.at(peak), bottom});
    for (const point of placed) {
      const colour = ['compute', 'dma', 'stall', 'core'].includes(point.bound) ? point.bound : 'plain';
      addTitle(add(svg, 'circle', {class: colour, cx: point.x, cy: point.y, r: 6, 'data-layer': point.name}),
               `${point.name}: ${format(point.speed)} MACs a cycle, ${format(point.intensity)} for each byte`);
    }
    if (unnamed === 0) return bottom + 38;
    add(svg, 'text', {class: 'faint', x: 0, y: bottom + 50}, `Names that had no room: ${unnamed}`);
    return bottom + 55;
  };
};
