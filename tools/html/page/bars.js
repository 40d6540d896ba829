// Each layer's time, with a bar for each run.
/* global CHARTS, add, addTitle, drawAcross, format, linearAxis, shorten, textWidth */

CHARTS.bars = (figure, {runs, layers}) => {
  figure.stepThroughLayers();
  const longest = Math.max(...layers.map(layer => Math.max(...layer.seconds))) || 1;
  const rowHeight = Math.max(9 * runs.length + 8, 26);
  const top = 17 * runs.length + 8;
  return (svg, width) => {
    runs.forEach((run, i) => {
      add(svg, 'rect', {class: `series${i % 6}`, x: 0, y: 17 * i + 3, width: 10, height: 10});
      add(svg, 'text', {x: 15, y: 17 * i + 12}, shorten(run, width - 15));
    });
    const left = Math.min(Math.max(...layers.map(layer => textWidth(layer.name))) + 10, width / 3);
    const x = linearAxis(0, longest, 'seconds').lay(left, width - 1);
    const bottom = top + layers.length * rowHeight;
    drawAcross(svg, x, top, bottom, width);
    layers.forEach(({name, seconds}, row) => {
      const y = top + row * rowHeight;
      const times = seconds.map(each => each === null ? 'none' : format(each, 'seconds'));
      const group = addTitle(add(svg, 'g', {'data-layer': name}), `${name}: ${times.join(', then ')}`);
      add(group, 'rect', {class: 'clear', x: 0, y, width, height: rowHeight});
      add(group, 'text', {x: left - 7, y: y + rowHeight / 2 + 4, 'text-anchor': 'end'}, shorten(name, left - 9));
      seconds.forEach((each, i) => add(group, 'rect', {
        class: `series${i % 6}`, x: left, y: y + 4 + 9 * i, width: x.at(each ?? 0) - left, height: 8}));
    });
    return bottom + 20;
  };
};
