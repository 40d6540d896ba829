// What every chart has: its drawing, a line that names what is pointed at, and a way to save it.
/* global add, addButton, chosenLayer, chooseLayer, markChosen */
/* exported CHARTS, Figure, addTitle */

// By kind: a function that is given the Figure and its data, and returns one that draws.
const CHARTS = {};

function addTitle(element, text) {
  add(element, 'title', {}, text);
  return element;
}

class Figure {
  constructor(element) {
    this.element = element;
    this.name = element.getAttribute('aria-label');
    this.hint = '';
    this.svg = add(element, 'svg', {role: 'img', 'aria-label': this.name});
    const caption = add(element, 'figcaption');
    this.readout = add(caption, 'p', {'aria-live': 'polite'});
    addButton(add(caption, 'div', {class: 'controls'}), 'Save as SVG', () => this.save());
    this.svg.addEventListener('pointerover', event => {
      const shape = event.target.closest('svg > *');
      if (shape) this.tell(shape.querySelector('title')?.textContent);
    });
    this.svg.addEventListener('pointerleave', () => this.tell());

    const data = JSON.parse(element.querySelector('script').textContent);
    this.drawContents = CHARTS[element.dataset.chart](this, data);
    this.tell();
  }

  // A row for controls, above the drawing.
  addControls() {
    return this.element.insertBefore(add(this.element, 'div', {class: 'controls'}), this.svg);
  }

  // Without a text, it shows the hint.
  tell(text) {
    this.readout.textContent = text ?? this.hint;
    this.readout.className = text === undefined ? 'readout hint' : 'readout';
  }

  draw() {
    this.width = Math.max(this.element.clientWidth, 200);
    this.svg.replaceChildren();
    this.height = this.drawContents(this.svg, this.width);
    this.svg.setAttribute('viewBox', `0 0 ${this.width} ${this.height}`);
    markChosen(this.svg);
  }

  // Where a pointer's event is, in the drawing.
  placeOf(event) {
    const box = this.svg.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  // `actions` has a function for each key's name.
  takeKeys(actions, hint) {
    this.hint = hint;
    this.svg.setAttribute('tabindex', 0);
    this.svg.setAttribute('role', 'application');
    this.svg.addEventListener('keydown', event => {
      if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key](event);
    });
  }

  // The arrow keys choose each of its layers in turn.
  stepThroughLayers() {
    const step = by => {
      const shapes = () => [...this.svg.querySelectorAll('[data-layer]')];
      const names = [...new Set(shapes().map(shape => shape.dataset.layer))];
      const name = names.at((Math.max(names.indexOf(chosenLayer), -Math.max(by, 0)) + by) % names.length);
      chooseLayer(name ?? null);
      this.tell(shapes().find(shape => shape.dataset.layer === name)?.querySelector('title').textContent);
    };
    const [back, forward] = [() => step(-1), () => step(1)];
    this.takeKeys({ArrowLeft: back, ArrowUp: back, ArrowRight: forward, ArrowDown: forward},
                  'Point at a layer for its figures. Choose one by a click, or with the arrow keys.');
  }

  // The file has no style sheet, so each shape takes the look that it has now.
  save() {
    const properties = ['fill', 'fill-opacity', 'stroke', 'stroke-width', 'stroke-dasharray', 'opacity',
                        'paint-order', 'font-family', 'font-size', 'font-weight'];
    const copy = this.svg.cloneNode(true);
    const copies = copy.querySelectorAll('*');
    this.svg.querySelectorAll('*').forEach((shape, i) => {
      const style = getComputedStyle(shape);
      for (const property of properties) {
        if (shape.tagName === 'title' || (property.startsWith('font') && shape.tagName !== 'text')) continue;
        copies[i].setAttribute(property, style.getPropertyValue(property).replace('rgba(0, 0, 0, 0)', 'none'));
      }
    });
    const size = {width: this.width, height: this.height};
    copy.prepend(add(copy, 'rect', {...size, fill: getComputedStyle(document.body).backgroundColor}));
    for (const [key, value] of Object.entries(size)) copy.setAttribute(key, value);
    // XML has no way to write a control character.
    const text = new XMLSerializer().serializeToString(copy).replace(/\p{Cc}/gu, ' ');
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([text], {type: 'image/svg+xml'}));
    link.download = `${this.name.toLowerCase().replaceAll(' ', '-')}.svg`;
    link.click();
  }
}
