// The confusion matrix: a row for each true class, and a column for each answer.
/* global CHARTS, add, addTitle, format, shorten, textWidth */

CHARTS.confusion = (figure, {names, counts}) => {
  figure.hint = 'Point at a cell for its classes. The table names the commonest mistakes.';
  return (svg, width) => {
    const labels = names.map((name, i) => `${name} · ${i}`);
    const left = Math.min(Math.max(...labels.map(label => textWidth(label))) + 8, width / 3);
    const [cell, rowHeight, top] = [(width - left) / names.length, 26, 38];
    add(svg, 'text', {class: 'faint', x: 0, y: 12}, '↓ true class');
    add(svg, 'text', {class: 'faint', x: width, y: 12, 'text-anchor': 'end'}, 'answer →');
    names.forEach((name, row) => {
      const y = top + row * rowHeight;
      if (row % Math.ceil(20 / cell) === 0)
        add(svg, 'text', {x: left + (row + 0.5) * cell, y: top - 6, 'text-anchor': 'middle'}, String(row));
      add(svg, 'text', {x: left - 6, y: y + 17, 'text-anchor': 'end'}, shorten(labels[row], left - 7));
      const answers = names.map((_, column) => Number(counts[row]?.[column]) || 0);
      const inputs = answers.reduce((sum, count) => sum + count, 0);
      answers.forEach((count, column) => {
        const x = left + column * cell;
        const look = {class: row === column ? 'compute' : 'series5', opacity: 0.15 + 0.6 * Math.sqrt(count / inputs)};
        const place = {x, y, width: cell - 1, height: rowHeight - 1};
        addTitle(add(svg, 'rect', {...(count > 0 ? look : {class: 'box'}), ...place}),
                 `${name}, taken for ${names[column]}: ${format(count)} of ${format(inputs)}`);
        if (count > 0 && textWidth(String(count)) < cell)
          add(svg, 'text', {x: x + cell / 2, y: y + 17, 'text-anchor': 'middle'}, String(count));
      });
    });
    return top + names.length * rowHeight;
  };
};
