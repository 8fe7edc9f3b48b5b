import { badGame, LIMITS } from "./limits.ts";
import { asList, asWord, type Expression, shown, typedNames } from "./s-expression.ts";

export interface Variable {
  readonly name: string;
  readonly type: string;
}

/** A variable, or the id of an entity. */
export type Term = Variable | string;

export interface Atom {
  readonly kind: "atom";
  /** `=` is equality. */
  readonly predicate: string;
  readonly terms: readonly Term[];
}

/** A variable that nothing has bound is existential, so `exists` needs no kind of its own. */
export type Formula =
  | Atom
  | { readonly kind: "and" | "or"; readonly parts: readonly Formula[] }
  /** `free` must be bound before the negation can be tested. */
  | { readonly kind: "not"; readonly part: Formula; readonly free: readonly Variable[] }
  /** Binds the variable to any entity of its type. */
  | { readonly kind: "any"; readonly variable: Variable };

/** Makes a fact true or false, once for each way in which its conditions hold. */
export interface Effect {
  readonly conditions: readonly Formula[];
  readonly atom: Atom;
  readonly adds: boolean;
}

/** Variables by their spelling in the file. */
type Scope = ReadonlyMap<string, Variable>;

export function readParameters(expression: Expression): Variable[] {
  return typedNames(asList(limited(expression))).map(({ name, type }) => ({ name: name.replace(/^\?/, ""), type }));
}

export function readFormula(expression: Expression, parameters: readonly Variable[]): Formula {
  return formulaOf(limited(expression), scopeOf(parameters), "");
}

export function readEffects(expression: Expression, parameters: readonly Variable[]): Effect[] {
  return effectsOf(limited(expression), scopeOf(parameters), "", []);
}

export function anyOf(variables: readonly Variable[]): Formula[] {
  return variables.map((variable) => ({ kind: "any", variable }));
}

export function atomsIn(formula: Formula): Atom[] {
  if (formula.kind === "atom") return [formula];
  if (formula.kind === "any") return [];
  return formula.kind === "not" ? atomsIn(formula.part) : formula.parts.flatMap(atomsIn);
}

export function variablesIn(atoms: readonly Atom[]): Variable[] {
  return atoms.flatMap(({ terms }) => terms).filter((term) => typeof term !== "string");
}

/** `path` is the expression's place in its formula. It keeps apart quantified variables that are spelt alike. */
function formulaOf(expression: Expression | undefined, scope: Scope, path: string): Formula {
  const [head = "and", ...rest] = asList(expression);
  const part = (i: number, within = scope) => formulaOf(rest[i], within, `${path}.${i}`);
  switch (head) {
    case "and":
    case "or":
      return { kind: head, parts: rest.map((_, i) => part(i)) };
    case "not":
      return negated(part(0), scope);
    case "imply":
      return { kind: "or", parts: [negated(part(0), scope), part(1)] };
    case "exists":
      return part(1, quantified(rest[0], scope, path).inner);
    case "forall": {
      const { inner } = quantified(rest[0], scope, path);
      return negated(negated(part(1, inner), inner), scope);
    }
    default:
      return atomOf(expression, scope);
  }
}

function effectsOf(expression: Expression | undefined, scope: Scope, path: string, conditions: Formula[]): Effect[] {
  const [head = "and", ...rest] = asList(expression);
  switch (head) {
    case "and":
      return rest.flatMap((part, i) => effectsOf(part, scope, `${path}.${i}`, conditions));
    case "when":
      return effectsOf(rest[1], scope, `${path}.1`, [...conditions, formulaOf(rest[0], scope, `${path}.0`)]);
    case "forall": {
      const { inner, variables } = quantified(rest[0], scope, path);
      return effectsOf(rest[1], inner, `${path}.1`, [...conditions, ...anyOf(variables)]);
    }
    // Costs guide a planner, and mean nothing in play.
    case "increase":
      return [];
    case "not":
      return [{ conditions, atom: atomOf(rest[0], scope), adds: false }];
    default:
      return [{ conditions, atom: atomOf(expression, scope), adds: true }];
  }
}

function atomOf(expression: Expression | undefined, scope: Scope): Atom {
  const [predicate, ...words] = asList(expression).map(asWord);
  const terms = words.map((word) => {
    const term = word.startsWith("?") ? scope.get(word) : word;
    if (term === undefined) throw badGame(`${shown(expression)} uses ${shown(word)}, which is not declared`);
    return term;
  });
  return { kind: "atom", predicate: asWord(predicate), terms };
}

function negated(part: Formula, scope: Scope): Formula {
  const outer = new Set(scope.values());
  return { kind: "not", part, free: variablesIn(atomsIn(part)).filter((variable) => outer.has(variable)) };
}

function quantified(list: Expression | undefined, scope: Scope, path: string) {
  const declared = typedNames(asList(list)).map(({ name, type }) => [name, { name: `${name} ${path}`, type }] as const);
  return { inner: new Map([...scope, ...declared]), variables: declared.map(([, variable]) => variable) };
}

function scopeOf(parameters: readonly Variable[]): Scope {
  return new Map(parameters.map((variable) => [`?${variable.name}`, variable]));
}

/** The search recurses once for each part, so the size of a formula bounds the stack. */
function limited(expression: Expression): Expression {
  if (sizeOf(expression) <= LIMITS.formula) return expression;
  throw badGame(`${shown(expression)} has more than ${LIMITS.formula} parts`);
}

function sizeOf(expression: Expression): number {
  return typeof expression === "string" ? 1 : expression.reduce((sum, part) => sum + sizeOf(part), 1);
}
