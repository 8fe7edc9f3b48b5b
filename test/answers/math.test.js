import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sameMath } from "../../src/answers/math/equal.ts";

/** One pair a line, written as LaTeX is. */
const pairs = (lines) =>
  lines.raw[0]
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" ~~ "));
const bothWays = (a, b) => [sameMath(a, b), sameMath(b, a)];

test.each(pairs`
  .75 ~~ \dfrac34
  025 ~~ 25
  1,000 ~~ 1000
  10,\!080 ~~ 10 080
  \$18.90 ~~ 18.9
  1.5 \times 10^{-3} ~~ 1.5e-3
  2 \text{ million} ~~ 2000000
  2\frac{1}{3} ~~ 7/3
  -1 1/2 ~~ -1.5
  0.1\overline{6} ~~ \frac16
  0.3333333 ~~ 1/3
  3.14159 ~~ \pi
  \frac{1}{\sqrt2} ~~ √2/2
  \sqrt{8} ~~ 2\sqrt 2
  \sqrt[3]{-8} ~~ -2
  \sqrt{3+2\sqrt{2}} ~~ 1+\sqrt2
  2^{2007}-1 ~~ -1+2\cdot 2^{2006}
  \binom{10}{3} ~~ 5!
  \lfloor \sqrt{50} \rfloor ~~ 7
  \log_2 8 ~~ 3
  \sin 30^\circ ~~ 0.5
  28\% ~~ 28
  25\% ~~ \frac14
  90^\circ ~~ 90 \text{ degrees}
  90^{\circ} ~~ \frac{\pi}{2}
  15\mbox{ cm}^2 ~~ 15 \text{ square centimeters}
  12\pi \text{ inches per second} ~~ 12π
  12^{\text{th}} \text{ grade} ~~ 12
  52_8 ~~ 52_{8}
  52_8 ~~ 52
  (1+i)^2 ~~ 2i
  e^{i\pi} ~~ -1
  \frac{1}{1+i} ~~ \frac12 - \frac{i}{2}
  (x+1)^2 ~~ x² + 2x + 1
  \sin 2x ~~ 2\sin x\cos x
  \tan^2 y + 1 ~~ \sec^2(y)
  x = 5 ~~ 5
  m+n = 5+24 = 29 ~~ 29
  x = 1/3 \approx 0.33 ~~ \frac13
  y = 2x+3 ~~ 4x - 2y + 6 = 0
  f(x) = 2x ~~ y = x + x
  \mathbf{v} = (1, 2) ~~ \begin{pmatrix} 1 \\ 2 \end{pmatrix}
  \frac12\begin{bmatrix} 2 & 0 \\ 0 & 4 \end{bmatrix} ~~ \begin{pmatrix}1&0\\0&2\end{pmatrix}
  \left( 3, \frac{\pi}{2} \right) ~~ (3,\pi/2)
  1 \pm \sqrt{19} ~~ 1-\sqrt{19}, 1+\sqrt{19}
  \{1\pm\sqrt{5},-2\} ~~ -2, 1+\sqrt5, 1-\sqrt5
  x = 2 \text{ or } x = 3 ~~ 3, 2
  120,240 ~~ 240, 120
  3 < x \le 4 ~~ (3,4]
  -x > -1 ~~ x < 1
  x<2 \text{ or } x>3 ~~ (3,+\infty) \cup (-\infty,2)
  x \neq 3 ~~ \mathbb{R} \setminus \{3\}
  \{x \mid x \ge 0\} ~~ [0, ∞)
  \emptyset ~~ \{\}
  3:4 ~~ \frac34
  \text{(C)} ~~ C
  \textbf{(B)}\ 12 ~~ B
  \text{East} ~~ east
  \text{4:30 p.m.} ~~ 4:30 \text{ PM}
  2^{100000000} ~~ 2^{ 100000000 }
`)("%s equals %s", (a, b) => expect(bothWays(a, b)).toEqual([true, true]));

test.each(pairs`
  10^{-12} ~~ 0
  e^{-800} ~~ e^{-900}
  10^{20}+\sqrt2 ~~ 10^{20}+\sqrt3
  2^{2007}-1 ~~ 2^{2007}
  9007199254740993 ~~ 9007199254740992.0
  0.333 ~~ 1/3
  3.14 ~~ \pi
  0.123456 ~~ 0.1234561
  2^{100000000} ~~ 2^{100000001}
  1/0 ~~ 2/0
  4\sqrt2 ~~ 4
  5 \text{ cm} ~~ 5 \text{ m}
  5 \text{ cm}^2 ~~ 5 \text{ cm}
  5 \text{ million} ~~ 5
  5 \text{ or more} ~~ 5
  3 \text{ pm} ~~ 3
  2x ~~ 2
  2\text{i} ~~ 2
  52_8 ~~ 52_9
  52_8 ~~ 42
  |x| ~~ x
  \sqrt{x^2} ~~ x
  x+y ~~ 2x
  f(2) ~~ 2f
  east ~~ seat
  no ~~ on
  x = 5 ~~ y = 5
  2x + z = 1 ~~ 1
  x^2 = 4 ~~ x = 2
  x=1, y=2 ~~ x=2, y=1
  x=1, y=2 ~~ 2, 1
  x < 5 ~~ x \le 5
  x < 1 ~~ -x < -1
  1 < 2 ~~ 3 < 4
  1 < x < 3 ~~ 1, 3
  x>1 \text{ and } x<3 ~~ x>1 \text{ or } x<3
  \text{all reals except } x = 4 ~~ 4
  f(2) < f(1) < f(4) ~~ f(1) < f(2) < f(4)
  [0,1) ~~ (0,1)
  (12,102) ~~ 12102
  100,200 ~~ 200,100
  1, 1, 2 ~~ 1, 2, 2
  \{1,2\} ~~ (1,2)
  1 \pm \sqrt2 ~~ 1+\sqrt2
  \infty ~~ -\infty
  \begin{pmatrix}1&2\\3&4\end{pmatrix} ~~ \begin{pmatrix}1&3\\2&4\end{pmatrix}
  \begin{vmatrix}1&2\\3&4\end{vmatrix} ~~ \begin{pmatrix}1&2\\3&4\end{pmatrix}
  2024-01-05 ~~ 2024-05-01
  4:30 ~~ 8:60
`)("%s differs from %s", (a, b) => expect(bothWays(a, b)).toEqual([false, false]));

test("order, commas and mixed numbers matter", () => {
  expect(sameMath("(2,5)", "(5,2)")).toBe(false);
  expect(sameMath("4,-7", "-74")).toBe(false);
  expect(sameMath("2\\frac{1}{3}", "2")).toBe(false);
});

test("huge, deep and long expressions are unequal to a number, and do not throw", () => {
  const nested = (open, close, depth) => `${open.repeat(depth)}2${close.repeat(depth)}`;
  const monsters = ["9^{9^{9^9}}", "99999999!", "\\binom{10^{9}}{10^{8}}", "2+".repeat(6000), "\\sqrt".repeat(1500)];
  monsters.push(nested("(", ")", 900), nested("2^", "", 900), nested("\\sin", "", 900), nested("|", "|", 900));
  for (const monster of monsters) expect(sameMath(monster, "1")).toBe(false);
});

describe("properties", () => {
  const pieces = String.raw`0 1 2 7 10 .5 1,000 x y e i f + - * / ^ _ ! ( ) [ ] { } \{ \} | , ; : = < \ge \ne \in \pm \cup & \\ % ° $ \frac \sqrt \pi \infty \sin \log \binom \text{ cm} \text{or} \mathbb{R} \overline \begin{pmatrix} \end{pmatrix} million`;
  const soup = fc.array(fc.constantFrom(" ", ...pieces.split(" ")), { maxLength: 9 }).map((parts) => parts.join(""));

  test("any two texts compare the same both ways round", () => {
    const text = fc.oneof({ arbitrary: soup, weight: 9 }, { arbitrary: fc.string({ unit: "binary" }), weight: 1 });
    fc.assert(
      fc.property(text, text, (a, b) => sameMath(a, b) === sameMath(b, a)),
      { numRuns: 3000, seed: 1 },
    );
  });

  test("two fractions are equal exactly when their cross products are", () => {
    const [top, bottom] = [fc.bigInt(-(10n ** 25n), 10n ** 25n), fc.bigInt(1n, 10n ** 25n)];
    const property = fc.property(top, bottom, bottom, fc.bigInt(-1n, 1n), (n, d, k, off) => {
      return sameMath(`\\frac{${n}}{${d}}`, `${n * k + off}/${d * k}`) === (off === 0n);
    });
    fc.assert(property, { seed: 1 });
  });

  test("a product equals its expansion, and nothing near it", () => {
    const small = fc.integer({ min: -50, max: 50 });
    const property = fc.property(small, small, fc.integer({ min: -1, max: 1 }), (a, b, off) => {
      return sameMath(`(x+${a})(x+${b})`, `x^2+${a + b}x+${a * b + off}`) === (off === 0);
    });
    fc.assert(property, { seed: 1 });
  });
});
