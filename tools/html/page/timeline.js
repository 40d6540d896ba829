// The timeline: a row for each track, whatever its name, in a window that zooms and pans.
/* global CHARTS, add, addButton, addSelect, addTitle, chooseLayer, chosenLayer, drawAcross, format,
          linearAxis, onChoice, shorten, textWidth, timelines */

const isLayerTrack = name => /^layers( \d+)?$/.test(name);

function rankOf(track) {
  if (track.name === 'phases') return 0;
  if (isLayerTrack(track.name)) return 1;
  return track.name === 'core' ? 2 : 3;
}

// Returns a function from a span's name to its colour. In other tracks, each name has its own.
function coloursOf({name, spans}) {
  if (name === 'phases' || isLayerTrack(name)) return () => 'light';
  if (name === 'core') return () => 'core';
  if (name.endsWith(' engine')) return () => 'compute';
  if (name.endsWith(' moves') || name === 'dma' || name === 'capture') return () => 'dma';
  const names = [...new Set(spans.map(span => span.name))];
  return each => names.length > 1 ? `series${names.indexOf(each) % 6}` : 'plain';
}

// Tells each span of a layer's track, or of an accelerator's, which layer it belongs to.
function assignLayers(tracks) {
  for (const track of tracks) {
    const engine = /^accelerator(\d+)/.exec(track.name)?.[1];
    const source = engine === '0' ? 'layers' : `layers ${engine}`;
    const layers = isLayerTrack(track.name) ? track.spans : tracks.find(each => each.name === source)?.spans;
    let next = 0;
    for (const span of layers ? track.spans : []) {
      while (next < layers.length && layers[next].end <= span.start) ++next;
      if (layers[next]?.start <= span.start) span.layer = layers[next].name;
    }
  }
}

class Timeline {
  constructor(figure, data) {
    this.figure = figure;
    this.hertz = data.hertz;
    this.cycles = Math.max(data.cycles, 1);
    this.tracks = data.tracks.map(track => ({
      ...track,
      spans: track.spans.map(([name, start, end]) => ({name, start, end})).sort((a, b) => a.start - b.start),
    })).filter(track => track.spans.length > 0).sort((a, b) => rankOf(a) - rankOf(b));
    for (const track of this.tracks) track.colourOf = coloursOf(track);
    assignLayers(this.tracks);
    this.layerSpans = this.tracks.filter(track => isLayerTrack(track.name)).flatMap(track => track.spans);
    this.cursor = null;  // The track and the span that the keyboard is at.
    this.setWindow(data.first, data.end);
    this.addButtons(data);
    this.takeKeys();
    this.takePointer();
    onChoice.push(() => figure.draw());
    timelines.push(this);
  }

  // It keeps within the run, and to at least ten cycles.
  setWindow(from, to) {
    const length = Math.min(Math.max(to - from, 10), this.cycles);
    this.from = Math.min(Math.max((from + to - length) / 2, 0), this.cycles - length);
    this.to = this.from + length;
    Object.assign(this.figure.element.dataset, {from: this.from, to: this.to});
  }

  show(from, to) {
    this.setWindow(from, to);
    this.figure.draw();
  }

  zoom(factor, about = (this.from + this.to) / 2) {
    this.show(about + (this.from - about) / factor, about + (this.to - about) / factor);
  }

  pan(share) {
    const by = (this.to - this.from) * share;
    this.show(this.from + by, this.to + by);
  }

  showSpan({start, end}) {
    const margin = (end - start) / 20;
    this.show(start - margin, end + margin);
  }

  hasLayer(name) {
    return this.layerSpans.some(span => span.name === name);
  }

  showLayer(name) {
    this.showSpan(this.layerSpans.find(span => span.name === name));
    this.figure.element.scrollIntoView({block: 'center'});
    this.figure.svg.focus({preventScroll: true});
  }

  addButtons({first, end}) {
    const controls = this.figure.addControls();
    addButton(controls, 'Whole run', () => this.show(0, this.cycles));
    if (end - first < this.cycles) addButton(controls, 'First inference', () => this.show(first, end));
    addButton(controls, '+', () => this.zoom(2), {'aria-label': 'Zoom in'});
    addButton(controls, '−', () => this.zoom(0.5), {'aria-label': 'Zoom out'});
    addButton(controls, '←', () => this.pan(-0.25), {'aria-label': 'Earlier'});
    addButton(controls, '→', () => this.pan(0.25), {'aria-label': 'Later'});
    const units = this.hertz > 0 ? ['time', 'cycles'] : ['cycles'];
    this.unit = addSelect(controls, 'Axis', units, units[0], () => this.figure.draw());
  }

  takeKeys() {
    const zoom = factor => () => {
      const {start, end} = this.cursor?.span ?? {};
      this.zoom(factor, start >= this.from && end <= this.to ? (start + end) / 2 : undefined);
    };
    this.figure.takeKeys({
      '+': zoom(2), '=': zoom(2), '-': zoom(0.5),
      ArrowLeft: () => this.pan(-0.25), ArrowRight: () => this.pan(0.25),
      ArrowUp: () => this.moveCursor(-1, 0), ArrowDown: () => this.moveCursor(1, 0),
      p: () => this.moveCursor(0, -1), n: () => this.moveCursor(0, 1),
      z: () => this.cursor && this.showSpan(this.cursor.span),
      Home: () => this.show(0, this.cycles),
      Enter: () => chooseLayer(this.cursor?.span.layer ?? null),
    }, 'Drag to pan. Ctrl and the wheel zoom, and a double click shows one span. Keys: + − zoom, ' +
       '← → pan, ↑ ↓ track, n p next and previous span, z zoom to it, Enter choose its layer.');
  }

  moveCursor(byTracks, bySpans) {
    const within = (list, index) => list[Math.min(Math.max(index, 0), list.length - 1)];
    const old = this.cursor;
    const track = within(this.tracks, old ? this.tracks.indexOf(old.track) + byTracks : 0);
    if (!track) return;
    const isVisible = span => span.end > this.from && span.start < this.to;
    const time = old && isVisible(old.span) ? Math.max(old.span.start, this.from) : this.from;
    let span = track.spans.find(each => each.end > time) ?? track.spans.at(-1);
    if (old?.track === track) span = within(track.spans, track.spans.indexOf(span) + bySpans);
    this.cursor = {track, span};
    const by = isVisible(span) ? 0 : span.start - (this.from + this.to) / 2;
    this.show(this.from + by, this.to + by);
    this.figure.tell(this.describe(track, [span]));
  }

  takePointer() {
    const {svg} = this.figure;
    const cycleAt = x => this.from + (this.to - this.from) * (x - this.left) / this.length;
    let drag = null;
    svg.addEventListener('pointerdown', event => {
      const [x, y] = this.figure.placeOf(event);
      drag = {x, from: this.from, to: this.to, inOverview: y < this.top};
    });
    svg.addEventListener('pointermove', event => {
      const [x] = this.figure.placeOf(event);
      if (!drag || event.buttons === 0) return;
      // Capturing sooner would take a click away from its span.
      if (Math.abs(x - drag.x) > 3) svg.setPointerCapture(event.pointerId);
      if (!svg.hasPointerCapture(event.pointerId)) return;
      const by = (x - drag.x) / this.length * (drag.inOverview ? this.cycles : drag.from - drag.to);
      this.show(drag.from + by, drag.to + by);
    });
    svg.addEventListener('pointerup', event => {
      if (drag?.inOverview && !svg.hasPointerCapture(event.pointerId)) {
        const by = (drag.x - this.left) / this.length * this.cycles - (this.from + this.to) / 2;
        this.show(this.from + by, this.to + by);
      }
      drag = null;
    });
    // No dblclick would arrive, because a click on a layer draws its shape anew.
    svg.addEventListener('click', event => {
      if (event.detail !== 2) return;
      event.stopPropagation();
      const [x, y] = this.figure.placeOf(event);
      const track = this.tracks[Math.floor((y - this.top) / this.rowHeight)];
      const span = track?.spans.find(each => each.end > cycleAt(x - 1) && each.start < cycleAt(x + 1));
      if (span) this.showSpan(span);
    });
    // The wheel alone scrolls the page, unless the timeline has the focus.
    svg.addEventListener('wheel', event => {
      if (!event.ctrlKey && document.activeElement !== svg) return;
      event.preventDefault();
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        this.pan(event.deltaX / this.length);
      } else {
        this.zoom(2 ** (-event.deltaY / 200), cycleAt(this.figure.placeOf(event)[0]));
      }
    }, {passive: false});
  }

  describe(track, spans) {
    const [{start, layer, name}, {end}] = [spans[0], spans.at(-1)];
    const time = this.hertz > 0 ? `, ${format((end - start) / this.hertz, 'seconds')}` : '';
    let what = layer === undefined || layer === name ? name : `${name} for ${layer}`;
    if (spans.length > 1) {
      const names = [...new Set(spans.map(span => span.name))];
      what = `${spans.length} spans (${names.slice(0, 4).join(', ')}${names.length > 4 ? ', …' : ''})`;
    }
    return `${what}, on ${track.name}: ${format(end - start)} cycles${time}, from cycle ${format(start)}`;
  }

  // Calls `use` with the spans from `from` to `to` and their pixels. Thin neighbours come together.
  forEachBlock(spans, from, to, use) {
    const at = cycle => this.left + this.length * (Math.min(Math.max(cycle, from), to) - from) / (to - from);
    let block = [];
    const finish = () => {
      if (block.length === 0) return;
      const x = at(block[0].start);
      use(block, Math.min(x, this.left + this.length - 1), Math.max(at(block.at(-1).end) - x, 1));
      block = [];
    };
    for (const span of spans) {
      if (span.end <= from || span.start >= to) continue;
      if (block.length > 0 && at(span.end) - at(block[0].start) > 2) finish();
      block.push(span);
    }
    finish();
  }

  drawSpans(svg, track, from, to, y) {
    this.forEachBlock(track.spans, from, to, (spans, x, width) => {
      const colour = track.colourOf(spans[0].name);
      const layer = spans.every(span => span.layer === spans[0].layer) ? spans[0].layer : undefined;
      const box = {class: colour, x, y, width: width > 4 ? width - 1 : width, height: 20};
      addTitle(add(svg, 'rect', {...box, 'data-layer': layer}), this.describe(track, spans));
      const text = width > 30 ? shorten(spans[0].name, width - 7) : '';
      if (text) add(svg, 'text', {class: colour === 'light' ? '' : 'on-colour', x: x + 3, y: y + 14}, text);
    });
  }

  drawOutline(svg, span, from, to, y) {
    this.forEachBlock([span], from, to,
                      (_, x, width) => add(svg, 'rect', {class: 'outline', x, y, width, height: 20}));
  }

  drawTrack(svg, track, y) {
    this.drawSpans(svg, track, this.from, this.to, y);
    if (this.cursor?.track === track) this.drawOutline(svg, this.cursor.span, this.from, this.to, y);
    if (!track.cut) return;
    const rest = {start: track.spans.at(-1).end, end: this.cycles};
    this.forEachBlock([rest], this.from, this.to, (_, x, width) => {
      addTitle(add(svg, 'rect', {class: 'port dashed', x, y, width, height: 20}), 'not recorded');
      add(svg, 'text', {class: 'faint', x: x + 3, y: y + 14}, shorten('not recorded', width - 6));
    });
  }

  // In a narrow window, each track has its name above it.
  draw(svg, width) {
    const isWide = width > 600;
    const widest = Math.max(textWidth('whole run'), ...this.tracks.map(track => textWidth(track.name)));
    this.left = isWide ? Math.min(widest + 10, 200) : 1;
    this.length = width - 1 - this.left;
    this.rowHeight = isWide ? 25 : 39;
    this.top = this.rowHeight + 10;
    const bottom = this.top + this.tracks.length * this.rowHeight;
    const inset = this.rowHeight - 23;
    const addName = (name, y) => isWide
        ? add(svg, 'text', {x: this.left - 8, y: y + 14, 'text-anchor': 'end'}, shorten(name, this.left - 9))
        : add(svg, 'text', {x: 0, y: y - 4}, shorten(name, width));

    const chosen = this.layerSpans.filter(span => span.name === chosenLayer);
    this.forEachBlock(chosen, this.from, this.to, (_, x, length) =>
      add(svg, 'rect', {class: 'band', x, y: this.top, width: length, height: bottom - this.top}));
    const axis = this.unit.value === 'time'
        ? linearAxis(this.from / this.hertz, this.to / this.hertz, 'seconds')
        : linearAxis(this.from, this.to, 'plain');
    drawAcross(svg, axis.lay(this.left, width - 1), this.top, bottom, width);

    addName('whole run', inset);
    if (this.tracks.length > 0) this.drawSpans(svg, this.tracks[0], 0, this.cycles, inset);
    this.drawOutline(svg, {start: this.from, end: this.to}, 0, this.cycles, inset);
    this.tracks.forEach((track, i) => {
      const y = this.top + i * this.rowHeight + inset;
      addName(track.name, y);
      this.drawTrack(svg, track, y);
    });
    return bottom + 20;
  }
}

CHARTS.timeline = (figure, data) => {
  const timeline = new Timeline(figure, data);
  return (svg, width) => timeline.draw(svg, width);
};
