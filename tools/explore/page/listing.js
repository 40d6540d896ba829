// The table of the points, a page at a time, and the comparison of the chosen ones.
/* global add, addButton, fitTable, format, labelCells */
/* exported Listing, drawChosen */

const ROWS_A_PAGE = 15;

function addTable(parent) {
  const table = add(add(parent, 'div', {class: 'scroll'}), 'table');
  return [table, add(add(table, 'thead'), 'tr'), add(table, 'tbody')];
}

class Listing {
  constructor(parent, explorer) {
    this.explorer = explorer;
    this.page = 0;
    this.order = null;  // A column and a direction. Without one, the front comes first.
    this.picked = null;  // The points of one mark, if the reader asked for only those.
    const controls = add(parent, 'div', {class: 'controls'});
    const label = add(controls, 'label');
    this.onlyFront = add(label, 'input', {type: 'checkbox'});
    label.append('Only the front');
    this.onlyFront.addEventListener('change', () => this.show(null));
    this.previous = addButton(controls, 'Previous', () => this.turn(-1));
    this.next = addButton(controls, 'Next', () => this.turn(1));
    this.showAll = addButton(controls, 'List all points', () => this.show(null));
    this.position = add(parent, 'p', {class: 'note position', 'aria-live': 'polite'});
    this.holder = add(parent, 'div', {class: 'listing'});
  }

  show(picked) {
    this.picked = picked;
    this.page = 0;
    this.draw();
  }

  turn(by) {
    this.page += by;
    this.draw();
    // A disabled button would lose the keyboard's place.
    if (this.next.disabled) this.previous.focus();
    if (this.previous.disabled) this.next.focus();
  }

  sortBy(column) {
    const isDescending = this.order?.column === column && !this.order.isDescending;
    this.order = {column, isDescending};
    this.show(this.picked);
  }

  listed() {
    const {allowed, front, onFront, across} = this.explorer;
    const points = [...this.picked ?? (this.onlyFront.checked ? front : allowed)];
    const {of} = this.order?.column ?? across.column;
    const sign = this.order?.isDescending ? -1 : 1;
    const rankOf = point => {
      if (of(point) === null || of(point) === '') return 2;
      return this.order || onFront.has(point) ? 0 : 1;
    };
    const compare = (a, b) => (of(a) > of(b)) - (of(a) < of(b));
    return points.sort((a, b) => rankOf(a) - rankOf(b) || sign * compare(a, b));
  }

  columns() {
    const {points, across, up} = this.explorer;
    const others = points.columns.filter(column => ['slowest_layer', 'bound'].includes(column.name) ||
                                                   (column.name === 'status' && column.values.length > 1));
    return [...new Set([...points.settings, up.column, across.column, ...points.objectives, ...others])];
  }

  draw() {
    const {points, onFront, chosen} = this.explorer;
    const listed = this.listed();
    const first = this.page * ROWS_A_PAGE;
    const shown = listed.slice(first, first + ROWS_A_PAGE);
    this.previous.disabled = this.page === 0;
    this.next.disabled = first + ROWS_A_PAGE >= listed.length;
    this.showAll.hidden = this.picked === null;
    this.position.textContent = listed.length === 0 ? 'No points.' :
      `Rows ${format(first + 1)} to ${format(first + shown.length)} of ${format(listed.length)}` +
      (this.picked ? ', which cover each other in the chart.' : '.');

    // The keyboard's place outlives the table.
    const focused = document.activeElement.dataset.key;
    this.holder.replaceChildren();
    const [table, head, body] = addTable(this.holder);
    const columns = this.columns();
    const styleOf = column => column.isNumeric ? 'number' : 'text';
    for (const text of ['point', 'front']) add(head, 'th', {scope: 'col'}, text);
    for (const column of columns) {
      const direction = this.order?.isDescending ? 'descending' : 'ascending';
      const heading = add(head, 'th', {scope: 'col', class: styleOf(column),
                                       'aria-sort': this.order?.column === column ? direction : undefined});
      addButton(heading, column.name.replace(/[._]/g, ' '), () => this.sortBy(column), {'data-key': column.name});
    }
    for (const point of shown) {
      const letter = 'AB'[chosen.indexOf(point)];
      const row = add(body, 'tr', {class: letter && 'chosen'});
      addButton(add(row, 'td'), letter ? `${point.number} (${letter})` : String(point.number),
                () => this.explorer.choose(point),
                {'data-key': `point ${point.number}`, 'aria-pressed': Boolean(letter), title: 'Choose this point'});
      add(row, 'td', {}, onFront.has(point) ? 'yes' : '');
      for (const column of columns) add(row, 'td', {class: styleOf(column)}, points.textOf(point, column));
    }
    labelCells(table);
    fitTable(table);
    [...table.querySelectorAll('button')].find(button => button.dataset.key === focused)?.focus();
  }
}

function addChange(cell, column, a, b) {
  const change = 100 * (column.of(b) / column.of(a) - 1);
  if (column.isAxis || !column.isNumeric || column.of(b) === null || !Number.isFinite(change) || change === 0) return;
  cell.append(' ');
  add(cell, 'span', {class: (change > 0) === column.isMaximised ? 'better' : 'worse'},
      `${change > 0 ? '+' : ''}${change.toFixed(2)}%`);
}

// All the columns of one point, or those in which two differ.
function drawChosen(parent, points, chosen) {
  parent.replaceChildren();
  const [a, b] = chosen;
  if (!a) {
    add(parent, 'p', {class: 'note hint'}, 'Choose a point to see all its figures, and a second to compare the two.');
    return;
  }
  add(parent, 'h2', {}, b ? 'How B differs from A' : 'Point A');
  const [table, head, body] = addTable(parent);
  add(head, 'th', {scope: 'col'}, 'column');
  chosen.forEach((point, i) => add(head, 'th', {scope: 'col', class: 'number'}, `${'AB'[i]}: point ${point.number}`));
  for (const column of points.columns) {
    if (b ? column.of(a) === column.of(b) : points.textOf(a, column) === '') continue;
    const row = add(body, 'tr');
    add(add(row, 'td'), column.isAxis ? 'b' : 'span', {}, column.name);
    const cells = chosen.map(point => add(row, 'td', {class: 'number'}, points.textOf(point, column) || '–'));
    if (b) addChange(cells[1], column, a, b);
  }
  labelCells(table);
  fitTable(table);
  chosen.forEach((point, i) => point.command && add(parent, 'pre', {}, `# ${'AB'[i]}\n${point.command}`));
}
