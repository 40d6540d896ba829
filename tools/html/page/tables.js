// Tables sort, and become a block for each row where they would not fit.
/* global addButton */
/* exported labelCells, fitTable, allowSorting */

function labelCells(table) {
  const headings = [...table.tHead.rows[0].cells].map(cell => cell.textContent);
  for (const row of table.tBodies[0].rows) {
    headings.forEach((heading, i) => {
      if (heading) row.cells[i].dataset.label = heading;
    });
  }
}

// Tries each style in turn. tables.css explains them.
function fitTable(table) {
  const room = table.parentElement.clientWidth;
  const styles = room > 600 ? ['', 'tight', 'tight upright', 'stacked'] : ['', 'tight', 'stacked'];
  const sortable = table.classList.contains('sortable') ? 'sortable' : '';
  for (const style of styles) {
    table.className = `${sortable} ${style}`;
    if (table.offsetWidth <= room) return;
  }
}

// A column sorts with its largest number or first name on top, then the other way, then as it was.
function allowSorting(table) {
  const headings = [...table.tHead.rows[0].cells];
  const original = [...table.tBodies[0].rows];
  const collator = new Intl.Collator('en', {numeric: true});
  headings.forEach((heading, column) => {
    const isNumber = heading.classList.contains('number');
    const orders = isNumber ? ['descending', 'ascending'] : ['ascending', 'descending'];
    const textOf = row => row.cells[column].textContent;
    const numberOf = row => parseFloat(textOf(row).replaceAll(',', '')) || 0;
    const compare = (a, b) => isNumber ? numberOf(a) - numberOf(b) : collator.compare(textOf(a), textOf(b));
    const text = heading.textContent;
    if (!text) return;
    heading.replaceChildren();
    addButton(heading, text, () => {
      const order = orders[orders.indexOf(heading.ariaSort) + 1] ?? null;
      for (const each of headings) each.ariaSort = each === heading ? order : null;
      const sign = {ascending: 1, descending: -1}[order] ?? 0;
      table.tBodies[0].append(...[...original].sort((a, b) => sign * compare(a, b)));
    }, {title: `Sort by ${text}`});
  });
}
