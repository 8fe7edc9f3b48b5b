import {
  add,
  attempt,
  divide,
  inexact,
  isExact,
  isZero,
  multiply,
  type Num,
  negate,
  power,
  rational,
  realPart,
  subtract,
  Unreadable,
} from "../../answers/math/arithmetic.ts";
import { absolute, E, FUNCTIONS, factorial, logarithm } from "../../answers/math/functions.ts";

type Binary = (x: Num, y: Num) => Num;

interface Operation {
  /** The most arguments. */
  readonly most: number;
  /** Its result is exact, though its argument may not be. */
  readonly rounds?: boolean;
  readonly apply: (x: Num, ...others: Num[]) => Num;
}

const DEEPEST_EXACT_ROOT = 64n;
/** Floating point leaves a whole number off by this share of it, as in log(1000). */
const NOISE = 1e-14;
/** Above this, noise reaches the units. */
const LARGEST_ROUNDED = 1e12;

/** Falls back on floating point where an exact fraction would run to hundreds of digits, as in 1.05^360. */
function orApproximately(operate: Binary): Binary {
  return (x, y) => attempt(() => operate(x, y)) ?? operate(approximate(x), approximate(y));
}

function approximate(x: Num): Num {
  if (realPart(x) === 0 && !isZero(x)) throw new Unreadable();
  return inexact(realPart(x));
}

function quotient(x: Num, y: Num): Num {
  if (isZero(y)) throw new Error("it divides by zero.");
  return orApproximately(divide)(x, y);
}

function raise(base: Num, exponent: Num): Num {
  if (isZero(exponent)) return rational(1);
  const root = isExact(exponent) ? exactRoot(base, exponent.exact.d) : undefined;
  const { s, n } = exponent.exact;
  const exactly = root && attempt(() => power(root, rational(s * n)));
  const value = exactly ?? nearOne(base, exponent) ?? orApproximately(power)(base, exponent);
  if (value.im !== 0) throw new Error("the result is not a real number.");
  return value;
}

/** Rounding such a base first would lose the digits that a large exponent brings out. */
function nearOne(base: Num, exponent: Num): Num | undefined {
  const excess = isExact(base) ? base.exact.sub(1).valueOf() : 1;
  if (Math.abs(excess) >= 0.5) return undefined;
  return power(E, inexact(realPart(exponent) * Math.log1p(excess)));
}

/** The root of a fraction whose parts are both perfect powers, so that sqrt(144) is 12 and not about 12. */
function exactRoot(x: Num, degree: bigint): Num | undefined {
  if (degree === 1n) return x;
  if (!isExact(x) || x.exact.s < 0n || degree > DEEPEST_EXACT_ROOT) return undefined;
  const [top, bottom] = [x.exact.n, x.exact.d].map((part) => {
    const guess = Math.round(Number(part) ** (1 / Number(degree)));
    return Number.isFinite(guess) && BigInt(guess) ** degree === part ? rational(BigInt(guess)) : undefined;
  });
  return top && bottom && divide(top, bottom);
}

function isLess(x: Num, y: Num): boolean {
  const difference = subtract(x, y);
  return isExact(difference) ? difference.exact.s < 0n : realPart(difference) < 0;
}

function floor(x: Num): Num {
  if (isExact(x)) return rational(x.exact.floor());
  const value = realPart(x);
  if (!(Math.abs(value) < LARGEST_ROUNDED)) throw new Unreadable();
  return rational(BigInt(Math.floor(value + Math.abs(value) * NOISE)));
}

/** Halves go away from zero, as they do in money. */
function round(x: Num, places = rational(0)): Num {
  if (isLess(x, rational(0))) return negate(round(negate(x), places));
  const scale = power(rational(10), floor(places));
  return divide(floor(add(multiply(x, scale), rational(0.5))), scale);
}

export const OPERATORS = {
  "+": orApproximately(add),
  "-": orApproximately(subtract),
  "*": orApproximately(multiply),
  "/": quotient,
  "%": (x, y) => subtract(x, multiply(y, floor(quotient(x, y)))),
  "^": raise,
} satisfies Record<string, Binary>;

export const CONSTANTS: ReadonlyMap<string, Num> = new Map(Object.entries({ pi: inexact(Math.PI), e: E }));

const unary = (apply: (x: Num) => Num): Operation => ({ most: 1, apply });

export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.entries<Operation>({
    ...Object.fromEntries([...FUNCTIONS].map(([name, apply]) => [name, unary(apply)])),
    log: { most: 2, apply: (x, base = rational(10)) => logarithm(x, base) },
    sqrt: unary((x) => raise(x, rational(0.5))),
    abs: unary(absolute),
    floor: { ...unary(floor), rounds: true },
    ceil: { ...unary((x) => negate(floor(negate(x)))), rounds: true },
    round: { most: 2, apply: round, rounds: true },
    factorial: unary(factorial),
    min: { most: Infinity, apply: (...all) => all.reduce((x, y) => (isLess(y, x) ? y : x)) },
    max: { most: Infinity, apply: (...all) => all.reduce((x, y) => (isLess(x, y) ? y : x)) },
  }),
);
