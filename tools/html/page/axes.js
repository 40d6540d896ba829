// Scales with round ticks, and their drawing.
/* global add, format, shorten, textWidth, unitFor */
/* exported linearAxis, logAxis, drawAcross, drawPlot */

// At most `most` ticks, all in one unit.
function linearTicks(low, high, most, kind) {
  const unit = unitFor(Math.max(Math.abs(low), Math.abs(high)), kind);
  const least = (high - low) / unit.size / most;
  if (!(least > 0)) return [];
  let step = 2 ** Math.ceil(Math.log2(least));
  if (kind !== 'bytes' || least < 1) {
    const power = 10 ** Math.floor(Math.log10(least));
    step = power * [1, 2, 5, 10].find(digit => digit * power >= least);
  }
  const decimals = Math.min(20, Math.max(0, -Math.floor(Math.log10(step))));
  const ticks = [];
  for (let i = 0; i <= most; ++i) {
    const number = (Math.ceil(low / unit.size / step) + i) * step;
    if (number * unit.size > high * (1 + 1e-12)) break;
    const text = number.toLocaleString('en', {maximumFractionDigits: decimals}) + unit.name;
    ticks.push({value: number * unit.size, text: number === 0 ? '0' : text});
  }
  return ticks;
}

function logTicks(low, high, most, kind) {
  const [base, digits] = kind === 'bytes' ? [2, [1]] : [10, [1, 2, 5]];
  const powerOf = value => Math.floor(Math.log(value) / Math.log(base));
  const within = multiples => {
    const values = [];
    for (let power = powerOf(low) - 1; power <= powerOf(high) + 1; ++power)
      values.push(...multiples.map(digit => digit * base ** power));
    return values.filter(value => value >= low * 0.999999 && value <= high * 1.000001);
  };
  let values = within(digits);
  if (values.length > most && within([1]).length > 1) values = within([1]);
  const every = Math.ceil(values.length / most);
  return values.filter((_, i) => i % every === 0).map(value => ({value, text: format(value, kind)}));
}

// An axis is laid between two pixels. `at` gives a value's pixel, and `valueAt` the reverse.
class Axis {
  constructor(low, high, kind, warp, unwarp, findTicks) {
    Object.assign(this, {low, high, kind, warp, unwarp, findTicks});
  }

  // With as many ticks as there is room for.
  lay(from, to, roomFor = text => textWidth(text) + 24) {
    Object.assign(this, {from, to});
    const length = Math.abs(to - from);
    for (let most = Math.max(2, Math.min(10, Math.floor(length / 24))); most >= 2; --most) {
      this.ticks = this.findTicks(this.low, this.high, most, this.kind);
      const gaps = this.ticks.slice(1).map((tick, i) => this.at(tick.value) - this.at(this.ticks[i].value));
      if (gaps.every((gap, i) => Math.abs(gap) >= roomFor(this.ticks[i + 1].text))) break;
    }
    return this;
  }

  layUp(bottom, top) {
    return this.lay(bottom, top, () => 26);
  }

  // The room that its ticks' texts need beside it.
  margin() {
    return 10 + Math.max(0, ...this.ticks.map(tick => textWidth(tick.text)));
  }

  at(value) {
    const {warp, low, high, from, to} = this;
    return from + (to - from) * (warp(value) - warp(low)) / (warp(high) - warp(low));
  }

  valueAt(pixel) {
    const {warp, low, high, from, to} = this;
    return this.unwarp(warp(low) + (warp(high) - warp(low)) * (pixel - from) / (to - from));
  }
}

function linearAxis(low, high, kind) {
  return new Axis(low, high, kind, value => value, value => value, linearTicks);
}

function logAxis(low, high, kind) {
  return new Axis(low, high, kind, Math.log10, power => 10 ** power, logTicks);
}

// Grid lines from `top` to `bottom`, with their texts below. No text passes `right`.
function drawAcross(svg, axis, top, bottom, right) {
  for (const {value, text} of axis.ticks) {
    const x = axis.at(value);
    const half = textWidth(text) / 2;
    add(svg, 'path', {class: 'grid', d: `M${x} ${top}V${bottom}`});
    const middle = Math.min(Math.max(x, half), right - half);
    add(svg, 'text', {class: 'faint tick', x: middle, y: bottom + 15, 'text-anchor': 'middle'}, text);
  }
}

// Both axes. The title of the upright one stands above it, where it needs no width.
function drawPlot(svg, x, y, acrossTitle = '', upTitle = '') {
  drawAcross(svg, x, y.to, y.from, x.to);
  for (const {value, text} of y.ticks) {
    add(svg, 'path', {class: 'grid', d: `M${x.from} ${y.at(value)}H${x.to}`});
    add(svg, 'text', {class: 'faint tick', x: x.from - 6, y: y.at(value) + 4, 'text-anchor': 'end'}, text);
  }
  if (upTitle) add(svg, 'text', {x: 0, y: y.to - 12}, shorten(`↑ ${upTitle}`, x.to));
  if (acrossTitle)
    add(svg, 'text', {x: x.to, y: y.from + 33, 'text-anchor': 'end'}, shorten(`${acrossTitle} →`, x.to));
}
