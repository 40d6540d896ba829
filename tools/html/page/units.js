// Numbers as people read them.
/* exported unitFor, format */

// For each kind of quantity: the size of its smallest unit, the step to the next, and their names.
const UNITS = {
  seconds: [1e-9, 1000, [' ns', ' µs', ' ms', ' s']],
  bytes: [1, 1024, [' B', ' KiB', ' MiB', ' GiB']],
  microjoules: [1e-3, 1000, [' nJ', ' µJ', ' mJ', ' J']],
  hertz: [1, 1000, [' Hz', ' kHz', ' MHz', ' GHz']],
  share: [0.01, 1, ['%']],
  compact: [1, 1000, ['', ' k', ' M', ' G']],
  plain: [1, 1, ['']],
};

function unitFor(value, kind) {
  const [smallest, step, names] = UNITS[kind];
  const roundsUp = 0.99995;
  let index = 0;
  while (index + 1 < names.length && Math.abs(value) >= smallest * step ** (index + 1) * roundsUp)
    ++index;
  return {size: smallest * step ** index, name: names[index]};
}

const WHOLE = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const FOUR_DIGITS = new Intl.NumberFormat('en', {maximumSignificantDigits: 4});

// To four significant digits, or whole if it has more before the point.
function format(value, kind = 'plain') {
  const unit = unitFor(value, kind);
  const number = value / unit.size;
  return (Math.abs(number) >= 1000 ? WHOLE : FOUR_DIGITS).format(number) + unit.name;
}
