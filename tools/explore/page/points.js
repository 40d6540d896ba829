// A sweep's points, what their columns hold, and the Pareto front of any two columns.
/* global format */
/* exported Points, paretoFront */
'use strict';

// By the end of its name: the kind of a column's numbers, and the unit that they are stored in.
const COLUMN_KINDS = [
  [/_seconds$/, 'seconds', 's'], [/_uj$/, 'microjoules', 'µJ'], [/_hz$/, 'hertz', 'Hz'],
  [/bytes$/, 'bytes', 'bytes'], [/^accuracy$/, 'share', '0 to 1'], [/./, 'plain', ''],
];

class Points {
  constructor({columns, axes, rows, commands, objectives}) {
    // Each point has its `values` by column, and its `number` among the rows of the page.
    this.all = rows.map((values, i) => ({values, number: i + 1, command: commands[i]}));
    const described = columns.map((name, index) => {
      const of = point => point.values[index];
      const values = [...new Set(this.all.map(of))].filter(value => value !== null && value !== '');
      // A figure over several networks, such as max(latency_seconds), is of that figure's kind.
      const figure = name.replace(/^\w+\((.*)\)$/, '$1');
      const [, kind, unit] = COLUMN_KINDS.find(([pattern]) => pattern.test(figure)) ?? COLUMN_KINDS.at(-1);
      const objective = objectives.find(each => each.column === name);
      return {
        name, of, values, kind, unit,
        isAxis: index < axes,
        isNumeric: values.length > 0 && values.every(value => typeof value === 'number'),
        isMaximised: objective?.maximised ?? /_per_second$|^accuracy$|^results$|^frames$/.test(figure),
      };
    });
    this.byName = new Map(described.map(column => [column.name, column]));
    this.columns = described.filter(column => column.values.length > 0 && column.name !== 'pareto');
    this.numeric = this.columns.filter(column => column.isNumeric);
    this.objectives = this.numeric.filter(column => objectives.some(each => each.column === column.name));
    // The axes that tell one point of a network from another.
    this.settings = this.columns.filter(
        column => column.isAxis && column.name !== 'network' && column.values.length > 1);
  }

  valueOf(point, name) {
    return this.byName.get(name)?.of(point) ?? null;
  }

  // With its unit. Bytes are exact, because settings differ by few of them.
  textOf(point, column) {
    const value = column.of(point);
    if (typeof value !== 'number') return String(value ?? '');
    return format(value, column.kind === 'bytes' ? 'plain' : column.kind);
  }

  describe(point, columns) {
    const facts = [...new Set([...this.settings, ...columns])];
    return `Point ${point.number}: ${facts.map(each => `${each.name} ${this.textOf(point, each)}`).join(', ')}`;
  }
}

// The points that no other beats or equals in both goals, from the best in `first` to the best in
// `second`. Of equal points it takes the earliest, as the sweep itself does.
function paretoFront(points, first, second) {
  const costOf = ({column, isMaximised}) => point => isMaximised ? -column.of(point) : column.of(point);
  const [a, b] = [costOf(first), costOf(second)];
  const front = [];
  for (const point of [...points].sort((p, q) => a(p) - a(q) || b(p) - b(q) || p.number - q.number)) {
    if (front.length === 0 || b(point) < b(front.at(-1))) front.push(point);
  }
  return front;
}
