// Written by tools/page_choices.py from web/choices.py, which says what each field means.

/**
 * @typedef {object} File
 * @property {string} key
 * @property {string} name
 * @property {string} fingerprint
 * @property {boolean} example
 */

/** @type {File} */
export const NO_FILE = {
  key: "",
  name: "",
  fingerprint: "",
  example: false,
};

/**
 * @typedef {object} Named
 * @property {string} name
 * @property {string} scoring
 * @property {string[]} items
 * @property {string[]} reversed
 * @property {string} low
 * @property {string} high
 * @property {string} calculation
 */

/** @type {Named} */
export const UNNAMED = {
  name: "",
  scoring: "",
  items: [],
  reversed: [],
  low: "",
  high: "",
  calculation: "",
};

/**
 * @typedef {object} Variables
 * @property {string} response
 * @property {string[]} predictors
 * @property {string[]} logs
 * @property {string[]} squares
 * @property {string[]} centred
 * @property {string[]} categories
 * @property {string[]} numbers
 * @property {[string, string][]} products
 * @property {string[]} differences
 * @property {[string, string][]} lags
 * @property {[string, string][]} baselines
 * @property {Named[]} named
 * @property {string} family
 * @property {string} event
 * @property {string} absorb
 * @property {string[]} absorbed
 * @property {string} cluster
 * @property {string} weights
 * @property {string} frequencies
 * @property {string} time
 * @property {string} group
 * @property {string} where
 * @property {string[]} focus
 * @property {string[]} mediators
 * @property {string[][][]} blocks
 * @property {string} by
 * @property {string[]} also
 * @property {string} errors
 */

/** @type {Variables} */
export const NO_VARIABLES = {
  response: "",
  predictors: [],
  logs: [],
  squares: [],
  centred: [],
  categories: [],
  numbers: [],
  products: [],
  differences: [],
  lags: [],
  baselines: [],
  named: [],
  family: "",
  event: "",
  absorb: "",
  absorbed: [],
  cluster: "",
  weights: "",
  frequencies: "",
  time: "",
  group: "",
  where: "",
  focus: [],
  mediators: [],
  blocks: [],
  by: "",
  also: [],
  errors: "",
};

/**
 * @typedef {object} Choices
 * @property {File | null} data
 * @property {Record<string, string>} options
 * @property {[string, string][]} missing
 * @property {Variables | null} variables
 * @property {string[][]} off
 * @property {string[][]} keep
 * @property {boolean} select
 * @property {[string, string][]} signs
 * @property {string} method
 * @property {Record<string, Record<string, string>>} tuning
 * @property {[string, string][]} symbols
 * @property {Record<string, string>} look
 * @property {string[][]} scenarios
 * @property {Record<string, string>} forecast
 * @property {File | null} new_rows
 * @property {Record<string, string>} new_options
 * @property {Record<string, string>} curve
 * @property {string} written
 */

/** @type {Choices} */
export const NOTHING = {
  data: null,
  options: {},
  missing: [],
  variables: null,
  off: [],
  keep: [],
  select: false,
  signs: [],
  method: "",
  tuning: {},
  symbols: [],
  look: {},
  scenarios: [],
  forecast: {},
  new_rows: null,
  new_options: {},
  curve: {},
  written: "",
};
