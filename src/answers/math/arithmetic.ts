import { Fraction } from "fraction.js";

/**
 * A complex number as an exact rational plus a floating-point rest. Rational answers are compared exactly, and a huge
 * rational part cannot hide a small irrational one, as in 10^20 + √2.
 */
export interface Num {
  readonly exact: Fraction;
  readonly re: number;
  readonly im: number;
}

/** An expression that cannot be read, or whose value is undefined or too large. It is then compared as text. */
export class Unreadable extends Error {}

const TOLERANCE = 1e-12;
const MOST_BITS = 8_192;
const HUGE = 1n << BigInt(MOST_BITS);
/** Reducing a fraction is slow only when both of its parts are long. */
const SLOW = 1n << 512n;
const NOTHING = new Fraction(0);

function num(exact: Fraction, re = 0, im = 0): Num {
  const isTooLong = exact.n > HUGE || exact.d > HUGE || (exact.n > SLOW && exact.d > SLOW);
  if (isTooLong || !Number.isFinite(re) || !Number.isFinite(im)) throw new Unreadable();
  return { exact, re, im };
}

export const rational = (value: Fraction | bigint | number): Num => num(new Fraction(value));
export const inexact = (re: number, im = 0): Num => num(NOTHING, re, im);
export const isExact = (x: Num): boolean => x.re === 0 && x.im === 0;
export const isZero = (x: Num): boolean => isExact(x) && x.exact.n === 0n;
export const realPart = (x: Num): number => x.exact.valueOf() + x.re;
export const size = (x: Num): number => Math.hypot(realPart(x), x.im);
export const negate = (x: Num): Num => num(x.exact.neg(), -x.re, -x.im);
export const subtract = (x: Num, y: Num): Num => add(x, negate(y));

export function equal(x: Num, y: Num): boolean {
  if (isExact(x) && isExact(y)) return x.exact.equals(y.exact);
  return attempt(() => isZero(subtract(x, y))) ?? false;
}

export function attempt<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

/** What is left after two floating-point parts cancel is rounding error, and becomes zero. */
export function add(x: Num, y: Num): Num {
  const noise = TOLERANCE * Math.max(Math.hypot(x.re, x.im), Math.hypot(y.re, y.im));
  const clean = (part: number) => (Math.abs(part) <= noise ? 0 : part);
  const exact = exactSum(x.exact, y.exact);
  const re = clean(x.re + y.re);
  const im = clean(x.im + y.im);
  return re !== 0 && clean(exact.valueOf() + re) === 0 ? inexact(0, im) : num(exact, re, im);
}

/** Gives up before reducing a long fraction, which `num` would refuse only once the time is spent. */
function exactSum(x: Fraction, y: Fraction): Fraction {
  if (x.d !== y.d && x.d * y.d > SLOW && x.n * y.d + y.n * x.d > SLOW ** 2n) throw new Unreadable();
  return x.add(y);
}

export function multiply(x: Num, y: Num): Num {
  if (isExact(x) && isExact(y)) return num(x.exact.mul(y.exact));
  if (isZero(x) || isZero(y)) return rational(0);
  const [a, b] = [x.exact.valueOf(), y.exact.valueOf()];
  if (size(x) * size(y) < Number.MIN_VALUE) throw new Unreadable();
  const rests = [inexact(a * y.re, a * y.im), inexact(b * x.re, b * x.im)];
  const crossed = [inexact(x.re * y.re, x.re * y.im), inexact(-x.im * y.im, x.im * y.re)];
  return [...rests, ...crossed].reduce(add, num(x.exact.mul(y.exact)));
}

export function divide(x: Num, y: Num): Num {
  if (isZero(y)) throw new Unreadable();
  if (isExact(y)) return multiply(x, num(y.exact.inverse()));
  const length = size(y);
  return multiply(x, inexact(realPart(y) / length / length, -y.im / length / length));
}

export function power(base: Num, exponent: Num): Num {
  if (isZero(base)) {
    if (realPart(exponent) > 0) return base;
    throw new Unreadable();
  }
  const { s, n, d } = exponent.exact;
  if (isExact(base) && isExact(exponent) && d === 1n) {
    const bits = Math.max(base.exact.n.toString(2).length, base.exact.d.toString(2).length) - 1;
    if (BigInt(bits) * n > MOST_BITS || n > Number.MAX_SAFE_INTEGER) throw new Unreadable();
    const [top, bottom] = [(base.exact.s * base.exact.n) ** n, base.exact.d ** n];
    if (base.exact.n ** n > SLOW && bottom > SLOW) throw new Unreadable();
    return num(s < 0n ? new Fraction(bottom, top) : new Fraction(top, bottom));
  }
  // An odd root of a negative number is the real one.
  if (base.im === 0 && realPart(base) < 0 && isExact(exponent) && d % 2n === 1n) {
    return multiply(power(negate(base), exponent), rational(n % 2n === 0n ? 1 : -1));
  }
  const [length, angle] = [size(base), Math.atan2(base.im || 0, realPart(base))];
  const scale = length ** realPart(exponent) * Math.exp(-angle * exponent.im);
  const turn = angle * realPart(exponent) + exponent.im * Math.log(length);
  // An underflow would make different tiny numbers equal.
  if (scale === 0) throw new Unreadable();
  return inexact(scale * cosine(turn), scale * sine(turn));
}

/** Exactly zero at the multiples of π/2 where floating point only comes close. */
function snapped(wave: (angle: number) => number): (angle: number) => number {
  return (angle) => {
    if (Math.abs(angle) > 1e6) throw new Unreadable();
    const value = wave(angle);
    return Math.abs(value) < 1e-14 * Math.abs(angle) ? 0 : value;
  };
}

export const sine = snapped(Math.sin);
export const cosine = snapped(Math.cos);

/** The exact value of digits such as `12.50` or `1.5e-3`. */
export function exactDecimal(digits: string): Fraction {
  const [mantissa = "", exponent = "0"] = digits.split("e");
  const [whole, decimals = ""] = mantissa.split(".");
  const shift = BigInt(Number(exponent) - decimals.length);
  const integer = BigInt(`${whole}${decimals}`);
  return shift < 0n ? new Fraction(integer, 10n ** -shift) : new Fraction(integer * 10n ** shift, 1n);
}
