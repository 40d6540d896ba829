// Draws a sweep's points against any two of its columns. Names only ever become text nodes.
'use strict';
const data = JSON.parse(document.getElementById('data').textContent);
const chart = document.getElementById('chart');
const at = (row, name) => row[data.columns.indexOf(name)];
const numeric = data.columns.filter(
    name => name !== 'pareto' && data.rows.some(row => typeof at(row, name) === 'number'));

function add(parent, tag, attributes = {}, text = '') {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function chooser(label, choices, first) {
  const select = add(add(document.getElementById('controls'), 'label', {}, label + ' '), 'select');
  for (const choice of choices) add(select, 'option', {value: choice}, choice);
  select.value = first;
  select.onchange = draw;
  return select;
}

// Logarithmic where the values span more than a factor of 8.
function scale(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const logarithmic = least > 0 && most > 8 * least;
  const warp = logarithmic ? Math.log10 : value => value;
  const margin = (warp(most) - warp(least)) * 0.04 || Math.abs(most) * 0.1 || 1;
  const [low, high] = [warp(least) - margin, warp(most) + margin];
  const ticks = [];
  if (logarithmic) {
    for (let power = Math.floor(low); power <= high; ++power)
      ticks.push(...(high - low > 4 ? [1] : [1, 2, 5]).map(digit => digit * 10 ** power));
  } else {
    const unit = 10 ** Math.floor(Math.log10((high - low) / 4));
    const step = unit * [1, 2, 5].find(digit => (high - low) / (unit * digit) <= 10);
    for (let i = 0; i <= 10; ++i) ticks.push((Math.ceil(low / step) + i) * step);
  }
  return {
    place: value => from + (to - from) * (warp(value) - low) / (high - low),
    ticks: ticks.filter(tick => warp(tick) >= low && warp(tick) <= high),
  };
}

function describe(row) {
  const known = data.columns.filter(name => at(row, name) !== null && at(row, name) !== '');
  return known.map(name => `${name}: ${at(row, name)}`).join('\n');
}

function draw() {
  chart.replaceChildren();
  const [xName, yName] = [across.value, up.value];
  const rows = data.rows.filter(row => at(row, 'network') === network.value &&
                                       at(row, xName) !== null && at(row, yName) !== null);
  if (rows.length === 0) return;
  const x = scale(rows.map(row => at(row, xName)), 100, 980);
  const y = scale(rows.map(row => at(row, yName)), 375, 10);
  const label = tick => tick.toLocaleString('en', {maximumSignificantDigits: 8});
  for (const tick of x.ticks) {
    add(chart, 'path', {class: 'grid', d: `M${x.place(tick)} 10V375`});
    add(chart, 'text', {x: x.place(tick), y: 391, 'text-anchor': 'middle'}, label(tick));
  }
  for (const tick of y.ticks) {
    add(chart, 'path', {class: 'grid', d: `M100 ${y.place(tick)}H980`});
    add(chart, 'text', {x: 94, y: y.place(tick) + 4, 'text-anchor': 'end'}, label(tick));
  }
  add(chart, 'text', {x: 540, y: 413, 'text-anchor': 'middle'}, xName);
  add(chart, 'text', {transform: 'translate(12 190) rotate(-90)', 'text-anchor': 'middle'}, yName);

  const centre = row => ({cx: x.place(at(row, xName)), cy: y.place(at(row, yName))});
  const front = rows.filter(row => at(row, 'pareto')).sort((a, b) => at(a, xName) - at(b, xName));
  if (data.objectives.length === 2 && data.objectives.every(name => name === xName || name === yName))
    add(chart, 'polyline', {class: 'line', points: front.map(centre).map(c => [c.cx, c.cy]).join(' ')});
  for (const row of [...rows.filter(row => !at(row, 'pareto')), ...front]) {
    const [r, look] = at(row, 'pareto') ? [6, 'front'] : [4, 'dominated'];
    const colour = at(row, 'status') === 'ok' ? at(row, 'bound') : 'light';
    const circle = add(chart, 'circle', {...centre(row), r, class: `${colour} ${look}`});
    add(circle, 'title', {}, describe(row));
    circle.onclick = () => {
      document.getElementById('detail').textContent = `${describe(row)}\n\n${row[row.length - 1]}`;
    };
  }
}

const networks = [...new Set(data.rows.map(row => at(row, 'network')))];
const network = chooser('Network', networks, networks[0]);
const across = chooser('Across', numeric, data.objectives[1] ?? 'multipliers');
const up = chooser('Up', numeric, data.objectives[0]);
draw();
