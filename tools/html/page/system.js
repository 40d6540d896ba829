// The platform: what starts transfers on the left of the bus, and what answers them on its right.
/* global CHARTS, add, addTitle, shorten, textWidth */

function wrapped(text, width) {
  const lines = [];
  for (const word of text.split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && textWidth(longer) <= width) {
      lines[lines.length - 1] = longer;
    } else {
      lines.push(shorten(word, width));
    }
  }
  return lines;
}

// Returns where the column ends.
function drawParts(svg, parts, x, width, busX) {
  let y = 30;
  for (const part of parts) {
    const lines = part.lines.flatMap(line => wrapped(line, width - 20));
    const height = 28 + 16 * lines.length;
    add(svg, 'path', {class: 'line', d: `M${x + width / 2} ${y + height / 2}H${busX}`});
    const group = addTitle(add(svg, 'g'), [part.name, ...part.lines].join(', '));
    add(group, 'rect', {class: 'box', x, y, width, height, rx: 5});
    add(group, 'rect', {class: part.colour, x, y, width: 5, height});
    add(group, 'text', {class: 'strong', x: x + 13, y: y + 18}, shorten(part.name, width - 20, 600));
    lines.forEach((line, i) => add(group, 'text', {class: 'faint', x: x + 13, y: y + 35 + 16 * i}, line));
    y += height + 10;
  }
  return y;
}

CHARTS.system = (figure, {masters, targets, bus}) => (svg, width) => {
  const middle = width / 2;
  const column = middle - Math.min(width / 16, 40);
  const bottom = Math.max(drawParts(svg, masters, 1, column, middle),
                          drawParts(svg, targets, width - column - 1, column, middle));
  add(svg, 'rect', {class: 'plain', x: middle - 5, y: 22, width: 10, height: bottom - 24, rx: 3});
  add(svg, 'text', {x: middle, y: 14, 'text-anchor': 'middle'}, shorten(bus, width));
  return bottom;
};
