// Makes elements. Names only ever become text nodes and attributes, never markup.
/* exported add, addButton, addSelect, textWidth, shorten */
'use strict';

function add(parent, tag, attributes = {}, text = '') {
  const namespace = tag === 'svg' ? 'http://www.w3.org/2000/svg' : parent.namespaceURI;
  const element = document.createElementNS(namespace, tag);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(key, value);
  }
  if (text !== '') element.textContent = text;
  return parent.appendChild(element);
}

function addButton(parent, text, action, attributes = {}) {
  const button = add(parent, 'button', attributes, text);
  button.addEventListener('click', action);
  return button;
}

// `choices` are the texts of the options.
function addSelect(parent, label, choices, first, action) {
  const select = add(add(parent, 'label', {}, label), 'select');
  for (const choice of choices) add(select, 'option', {value: choice}, choice);
  select.value = first;
  select.addEventListener('change', action);
  return select;
}

const ruler = document.createElement('canvas').getContext('2d');

// In pixels, in the font of the charts.
function textWidth(text, weight = 400) {
  ruler.font = `${weight} 12px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

// With an ellipsis for its middle if it is too wide, because names differ at both ends.
function shorten(text, width, weight = 400) {
  if (textWidth(text, weight) <= width) return text;
  const letters = [...text];
  for (let kept = Math.min(letters.length - 1, Math.floor(width / 4)); kept >= 2; --kept) {
    const tail = Math.floor(kept / 2);
    const short = [...letters.slice(0, kept - tail), '…', ...letters.slice(-tail)].join('');
    if (textWidth(short, weight) <= width) return short;
  }
  return '';
}
