// The chosen layer. Whatever has its name as data-layer is marked, in every table and chart.
/* global add, addButton */
/* exported chosenLayer, chooseLayer, markChosen, onChoice, startChoice, timelines */

let chosenLayer = null;
const onChoice = [];  // Functions that are called after each choice.
const timelines = [];

function markChosen(root) {
  for (const element of root.querySelectorAll('[data-layer]')) {
    const isChosen = element.dataset.layer === chosenLayer;
    element.classList.toggle('chosen', isChosen);
    if (element.tagName === 'BUTTON') element.setAttribute('aria-pressed', isChosen);
  }
}

// Null chooses none.
function chooseLayer(name) {
  chosenLayer = name;
  markChosen(document);
  for (const listener of onChoice) listener();
}

// From the page's own tables, and not from those of each compared run.
function factsOfChosen() {
  const wanted = ['kind', 'writes', 'unit', 'cycles', 'share', 'bound by'];
  const facts = [];
  for (const cell of document.querySelectorAll('main > section .layer-facts tr.chosen td + td')) {
    if (cell.textContent && (wanted.includes(cell.dataset.label) || cell.closest('.compared')))
      facts.push(`${cell.dataset.label}: ${cell.textContent}`);
  }
  const onCore = document.querySelector('main > section .many .chosen');
  if (onCore) facts.push(`on the core because ${onCore.closest('tr').cells[0].textContent}`);
  return facts.join(' · ');
}

function startChoice() {
  const bar = add(document.body, 'aside', {class: 'controls choice', hidden: ''});
  const text = add(bar, 'span', {'aria-live': 'polite'});
  const timelineOfChosen = () => timelines.find(timeline => timeline.hasLayer(chosenLayer));
  const show = addButton(bar, 'Show in the timeline', () => timelineOfChosen().showLayer(chosenLayer));
  addButton(bar, 'Clear', () => chooseLayer(null));
  onChoice.push(() => {
    bar.hidden = chosenLayer === null;
    show.hidden = !timelineOfChosen();
    text.replaceChildren();
    add(text, 'b', {}, chosenLayer ?? '');
    text.append(` ${factsOfChosen()}`);
  });

  document.addEventListener('click', event => {
    const name = event.target.closest('[data-layer]')?.dataset.layer;
    if (name !== undefined) chooseLayer(name === chosenLayer ? null : name);
  });
  document.addEventListener('keydown', event => {
    if (event.key === 'Escape') chooseLayer(null);
  });
}
