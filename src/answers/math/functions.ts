import {
  cosine,
  divide,
  equal,
  inexact,
  isExact,
  type Num,
  negate,
  power,
  rational,
  realPart,
  sine,
  size,
  Unreadable,
} from "./arithmetic.ts";

const LARGEST_FACTORIAL = 900n;

function real(compute: (x: number) => number): (x: Num) => Num {
  return (x) => {
    if (x.im !== 0) throw new Unreadable();
    return inexact(compute(realPart(x)));
  };
}

export const E = inexact(Math.E);

export const FUNCTIONS: ReadonlyMap<string, (x: Num) => Num> = new Map(
  Object.entries({
    sin: real(sine),
    cos: real(cosine),
    tan: real((x) => sine(x) / cosine(x)),
    cot: real((x) => cosine(x) / sine(x)),
    sec: real((x) => 1 / cosine(x)),
    csc: real((x) => 1 / sine(x)),
    arcsin: real(Math.asin),
    arccos: real(Math.acos),
    arctan: real(Math.atan),
    sinh: real(Math.sinh),
    cosh: real(Math.cosh),
    tanh: real(Math.tanh),
    ln: real(Math.log),
    log: real(Math.log10),
    exp: (x: Num) => power(E, x),
  }),
);

export function logarithm(x: Num, base: Num): Num {
  return divide(real(Math.log)(x), real(Math.log)(base));
}

export function absolute(x: Num): Num {
  if (x.im !== 0) return inexact(size(x));
  return (isExact(x) ? x.exact.s < 0n : realPart(x) < 0) ? negate(x) : x;
}

export function floor(x: Num): Num {
  if (isExact(x)) return rational(x.exact.floor());
  if (x.im !== 0 || !(size(x) < 1e9)) throw new Unreadable();
  const nearest = rational(Math.round(realPart(x)));
  return equal(x, nearest) ? nearest : rational(Math.floor(realPart(x)));
}

function natural(x: Num): bigint {
  if (!isExact(x) || x.exact.d !== 1n || x.exact.s < 0n) throw new Unreadable();
  return x.exact.n;
}

/** The product of `count` whole numbers, counting down from `top`. */
function falling(top: bigint, count: bigint): bigint {
  if (count > LARGEST_FACTORIAL || top > 1_000_000n) throw new Unreadable();
  let product = 1n;
  for (let step = 0n; step < count; step++) product *= top - step;
  return product;
}

export function factorial(x: Num): Num {
  return rational(falling(natural(x), natural(x)));
}

export function binomial(n: Num, k: Num): Num {
  const count = natural(k);
  return rational(falling(natural(n), count) / falling(count, count));
}
