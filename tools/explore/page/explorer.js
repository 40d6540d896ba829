// The sweep's explorer: what the reader has chosen, and the views that follow from it.
/* global CHARTS, Limits, Listing, Points, Scatter, add, addSelect, drawChosen, format, paretoFront */

const DIRECTIONS = ['lower is better', 'higher is better'];

// The sweep's objectives, or else the network's cycles against a cost that varies.
function firstColumns(points, objectives) {
  const named = names => names.map(name => points.byName.get(name)).filter(column => column?.isNumeric);
  const costs = [...named(['estimated_luts', 'multipliers', 'estimated_memory_bytes']), ...points.settings];
  const wanted = named(objectives.map(each => each.column));
  if (wanted.length === 0) wanted.push(...named(['inference_cycles']));
  const varying = costs.filter(column => column.isNumeric && column.values.length > 1);
  const [up, across] = new Set([...wanted, ...varying, ...named(['multipliers']), ...points.numeric]);
  return [up, across ?? up];
}

class Explorer {
  constructor(figure, points, objectives) {
    Object.assign(this, {figure, points, chosen: []});
    const controls = figure.addControls();
    const networks = points.byName.get('network').values.map(String);
    this.network = addSelect(controls, 'Network', networks, networks[0], () => this.update());
    const [up, across] = firstColumns(points, objectives);
    this.across = this.addGoal(add(controls, 'div', {class: 'controls goal'}), 'Across', across);
    this.up = this.addGoal(add(controls, 'div', {class: 'controls goal'}), 'Up', up);
    const limitable = points.columns.filter(column => !['network', 'message'].includes(column.name));
    this.limits = new Limits(figure.addControls(), limitable, () => this.update());
    this.summary = figure.element.insertBefore(
        add(figure.element, 'p', {class: 'summary', 'aria-live': 'polite'}), figure.svg);
    this.scatter = new Scatter(figure, this);

    const below = add(figure.element.parentElement, 'div');
    figure.element.parentElement.querySelector(':scope > .note').after(below);
    this.listing = new Listing(below, this);
    this.comparison = add(below, 'div', {class: 'compared'});
    this.findPoints();
    this.listing.draw();
    drawChosen(this.comparison, points, this.chosen);
  }

  // One of the chart's two axes: its column, and which way is better.
  addGoal(controls, label, column) {
    const goal = {column, isMaximised: column.isMaximised};
    const columns = addSelect(controls, label, this.points.numeric.map(each => each.name), column.name, () => {
      goal.column = this.points.byName.get(columns.value);
      goal.isMaximised = goal.column.isMaximised;
      direction.selectedIndex = Number(goal.isMaximised);
      this.update();
    });
    const direction = addSelect(controls, '', DIRECTIONS, DIRECTIONS[Number(goal.isMaximised)], () => {
      goal.isMaximised = direction.selectedIndex === 1;
      this.update();
    });
    direction.setAttribute('aria-label', `${label}: which way is better`);
    return goal;
  }

  findPoints() {
    const {points, across, up} = this;
    const conditions = this.limits.conditions();
    const ofNetwork = points.all.filter(point => String(points.valueOf(point, 'network')) === this.network.value);
    this.allowed = ofNetwork.filter(point => conditions.every(condition => condition.allows(point)));
    this.plotted = this.allowed.filter(point => across.column.of(point) !== null && up.column.of(point) !== null);
    this.front = paretoFront(this.plotted.filter(point => points.valueOf(point, 'status') === 'ok'), across, up);
    this.onFront = new Set(this.front);

    const aimOf = goal => `${goal.isMaximised ? 'most' : 'least'} ${goal.column.name}`;
    let text = `${format(this.allowed.length)} of the ${format(ofNetwork.length)} points of ${this.network.value}`;
    if (conditions.length > 0) text += `, where ${conditions.map(condition => condition.text).join(' and ')}`;
    this.summary.textContent =
        `${text}. On the front for the ${aimOf(across)} and the ${aimOf(up)}: ${format(this.front.length)}.`;
  }

  update() {
    this.findPoints();
    this.figure.draw();
    this.listing.show(null);
  }

  limitTo(acrossRange, upRange) {
    this.limits.setRange(this.across.column, ...acrossRange);
    this.limits.setRange(this.up.column, ...upRange);
    this.update();
  }

  // The points of one mark.
  pick(points) {
    if (points.length === 1) {
      this.choose(points[0]);
    } else {
      this.listing.show(points);
    }
  }

  // A stays while others take their turn as B. Choosing a point again lets it go.
  choose(point) {
    const others = this.chosen.filter(each => each !== point);
    this.chosen = others.length < this.chosen.length ? others : [...others.slice(0, 1), point];
    this.figure.draw();
    this.listing.draw();
    drawChosen(this.comparison, this.points, this.chosen);
  }
}

CHARTS.sweep = (figure, data) => {
  const points = new Points(data);
  if (points.numeric.length === 0) {
    return svg => {
      add(svg, 'text', {x: 0, y: 16}, 'No point gave a figure.');
      return 24;
    };
  }
  const explorer = new Explorer(figure, points, data.objectives);
  return (svg, width) => explorer.scatter.draw(svg, width);
};
