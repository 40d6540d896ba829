// The limits that the reader sets: a range for a column of numbers, or one value for any other.
/* global add, addButton, addSelect, format */
/* exported Limits */

const ANY = '(any)';

class Limits {
  constructor(parent, columns, onChange) {
    this.onChange = onChange;
    this.limits = new Map();  // By column: its `box`, and its inputs.
    const names = columns.map(column => column.name);
    const choice = addSelect(parent, 'Limit', names, names[0], () => {});
    this.adder = addButton(parent, 'Add', () => {
      this.limitFor(columns[choice.selectedIndex]).box.querySelector('input, select').focus();
    });
    addButton(parent, 'Clear limits', () => {
      for (const column of [...this.limits.keys()]) this.remove(column);
      onChange();
    });
    this.parent = parent;
  }

  remove(column) {
    this.limits.get(column).box.remove();
    this.limits.delete(column);
  }

  limitFor(column) {
    if (this.limits.has(column)) return this.limits.get(column);
    const box = add(this.parent, 'div', {class: 'controls limit', role: 'group', 'aria-label': column.name});
    const limit = {box};
    if (column.isNumeric) {
      add(box, 'span', {}, column.unit ? `${column.name} (${column.unit})` : column.name);
      const addEnd = (label, pick) => {
        const placeholder = Number(column.values.reduce((a, b) => pick(a, b)).toPrecision(9));
        const input = add(add(box, 'label', {}, label), 'input', {type: 'number', step: 'any', placeholder});
        input.addEventListener('input', this.onChange);
        return input;
      };
      limit.least = addEnd('from', Math.min);
      limit.most = addEnd('to', Math.max);
    } else {
      limit.only = addSelect(box, column.name, [ANY, ...column.values.map(String)], ANY, this.onChange);
    }
    addButton(box, '×', () => {
      this.remove(column);
      this.adder.focus();
      this.onChange();
    }, {'aria-label': `Remove the limit on ${column.name}`});
    this.limits.set(column, limit);
    return limit;
  }

  // Does not call onChange.
  setRange(column, least, most) {
    const limit = this.limitFor(column);
    const digits = 3 + Math.max(0, Math.ceil(Math.log10(Math.abs(most) / (most - least))) || 0);
    limit.least.value = Number(least.toPrecision(Math.min(digits, 15)));
    limit.most.value = Number(most.toPrecision(Math.min(digits, 15)));
  }

  // Those that are set, each as a `text` and a function that says whether it `allows` a point.
  conditions() {
    const conditions = [];
    for (const [{name, of, kind}, {least, most, only}] of this.limits) {
      if (only?.selectedIndex > 0) {
        const {value} = only;
        conditions.push({text: `${name} is ${value}`, allows: point => String(of(point)) === value});
      }
      for (const [input, sign, symbol] of [[least, 1, '≥'], [most, -1, '≤']]) {
        const bound = input?.valueAsNumber;
        if (!Number.isFinite(bound)) continue;
        conditions.push({text: `${name} ${symbol} ${format(bound, kind)}`,
                         allows: point => of(point) !== null && sign * (of(point) - bound) >= 0});
      }
    }
    return conditions;
  }
}
