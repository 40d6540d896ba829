// A panel for each memory, with the bytes that it holds while each layer runs.
/* global CHARTS, add, addTitle, drawPlot, format, linearAxis, shorten */

const PANEL = {height: 146, gap: 28};

function drawMemory(svg, panel, layers, left, top, width) {
  const peak = Math.max(...panel.added.map((bytes, i) => panel.fixed[i] + bytes));
  // A memory that is far larger than its use would leave nothing to see.
  const showsCapacity = panel.capacity > 0 && panel.capacity <= 16 * peak;
  const highest = showsCapacity ? Math.max(panel.capacity, peak) : Math.max(peak * 1.1, 4);
  const seconds = layers.reduce((sum, layer) => sum + layer.seconds, 0);
  const y = linearAxis(0, highest, 'bytes').lay(top + PANEL.height - 28, top + 42, () => 18);
  const x = linearAxis(0, seconds, 'seconds').lay(left + Math.max(y.margin(), 60), left + width);
  const capacity = panel.capacity === null ? '' : ` of ${format(panel.capacity, 'bytes')}`;
  add(svg, 'text', {class: 'strong', x: left, y: top + 13}, shorten(panel.name, width, 600));
  add(svg, 'text', {class: 'faint', x: left, y: top + 28}, `holds at most ${format(peak, 'bytes')}${capacity}`);
  drawPlot(svg, x, y);
  let start = 0;
  layers.forEach((layer, i) => {
    const column = {x: x.at(start), width: x.at(layer.seconds) - x.from};
    const fixed = panel.fixed[i];
    const held = fixed + panel.added[i];
    const group = addTitle(add(svg, 'g', {'data-layer': layer.name}),
                           `${layer.name}: ${format(held)} bytes of ${panel.name}` +
                           (fixed > 0 ? `, of which ${format(fixed)} are always held` : ''));
    const addPart = (colour, from, to) =>
      add(group, 'rect', {class: colour, ...column, y: y.at(to), height: y.at(from) - y.at(to)});
    addPart('clear', 0, highest);
    if (column.width > 4) column.width -= 1;
    addPart('light', 0, fixed);
    addPart('compute', fixed, held);
    start += layer.seconds;
  });
  if (showsCapacity) add(svg, 'path', {class: 'thin dashed', d: `M${x.from} ${y.at(panel.capacity)}H${x.to}`});
}

CHARTS.memory = (figure, {layers, panels}) => {
  figure.stepThroughLayers();
  return (svg, width) => {
    const columns = Math.max(Math.min(Math.floor(width / 340), panels.length), 1);
    const pitch = (width + PANEL.gap) / columns;
    panels.forEach((panel, i) => drawMemory(svg, panel, layers, i % columns * pitch,
                                            Math.floor(i / columns) * PANEL.height, pitch - PANEL.gap));
    return Math.ceil(panels.length / columns) * PANEL.height;
  };
};
