// Brings the page to life, and lays it out again for a new width or for paper.
/* global Figure, add, addButton, allowSorting, fitTable, labelCells, startChoice */

function addNavigation(header) {
  const root = document.documentElement;
  const isDark = () => root.dataset.theme ? root.dataset.theme === 'dark'
                                          : matchMedia('(prefers-color-scheme: dark)').matches;
  addButton(header, 'Light or dark', () => {
    root.dataset.theme = isDark() ? 'light' : 'dark';
  });
  const links = add(header, 'nav', {'aria-label': 'Sections'});
  document.querySelectorAll('h2:not(article *), article > h1').forEach((heading, i) => {
    heading.id = `section-${i}`;
    add(links, 'a', {href: `#${heading.id}`}, heading.textContent);
  });
}

document.addEventListener('DOMContentLoaded', () => {
  addNavigation(document.querySelector('header'));
  document.querySelectorAll('table').forEach(labelCells);
  document.querySelectorAll('table.sortable').forEach(allowSorting);
  startChoice();
  const figures = [...document.querySelectorAll('figure')].map(element => new Figure(element));

  let laidWidth = null;
  const layOut = () => {
    const width = document.querySelector('main').clientWidth;
    if (width === laidWidth) return;
    laidWidth = width;
    document.querySelectorAll('table').forEach(fitTable);
    for (const figure of figures) figure.draw();
  };
  const setPrinting = isPrinting => {
    document.documentElement.classList.toggle('printing', isPrinting);
    for (const details of document.querySelectorAll('details')) details.open = isPrinting;
    laidWidth = null;
    layOut();
  };
  addEventListener('resize', layOut);
  addEventListener('beforeprint', () => setPrinting(true));
  addEventListener('afterprint', () => setPrinting(false));
  layOut();
});
