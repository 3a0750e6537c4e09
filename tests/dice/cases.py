"""Random expressions, each with its meaning written independently in icepool."""

import math
import operator
from fractions import Fraction
from typing import NamedTuple

import icepool
from hypothesis import strategies as st

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
    "!=": operator.ne,
}
ROUNDINGS = {"floor": math.floor, "ceil": math.ceil, "round": lambda x: math.floor(x + Fraction(1, 2))}


class Case(NamedTuple):
    text: str
    die: icepool.Die


def unchanged(face):
    return face


def exact_chances(die):
    return {int(outcome): Fraction(ways, die.denominator()) for outcome, ways in die.items() if ways}


@st.composite
def plain_dice(draw, most_sides):
    kind = draw(st.sampled_from(["sides", "sides", "fudge", "listed", "weighted"]))
    if kind == "sides":
        sides = draw(st.integers(2, most_sides))
        return Case(f"d{sides}", icepool.d(sides))
    if kind == "fudge":
        return Case("dF", icepool.Die([-1, 0, 1]))
    faces = draw(st.lists(st.integers(-4, 12), min_size=2, max_size=min(most_sides, 5), unique=True))
    if kind == "listed":
        faces.append(faces[0])
        return Case(f"d{{{','.join(map(str, faces))}}}", icepool.Die(faces))
    weights = {face: draw(st.integers(1, 2)) for face in faces}
    return Case(f"d{{{','.join(f'{f}:{w}' for f, w in weights.items())}}}", icepool.Die(weights))


def pool_total(die, count, trims, score):
    places = list(range(count))  # lowest die first
    for kind, n in trims:
        places = {"kh": places[-n:], "kl": places[:n], "dh": places[:-n], "dl": places[n:]}[kind]
    if not places:
        return icepool.Die([0])
    if len(places) == count:
        return count @ die.map(score)
    return die.pool(count)[[int(place in places) for place in range(count)]].sum(score)


@st.composite
def dice_terms(draw, most_dice, most_sides, endless):
    """`endless` allows rerolls and explosions that a roller could follow for ever."""
    text, die = draw(plain_dice(most_sides))
    modifiers = []
    if endless and draw(st.booleans()):
        face = draw(st.sampled_from(die.outcomes()))
        die = die.reroll([face], depth="inf")
        modifiers.append(f"r{face}")
    if len(die) > 1 and draw(st.integers(0, 2)) == 0:
        limit = draw(st.sampled_from(die.outcomes()[:-1]))
        die = die.reroll([face for face in die.outcomes() if face <= limit], depth=1)
        modifiers.append(f"ro<={limit}")
    least, most = (draw(st.none() | st.integers(*ends)) for ends in ((0, 3), (3, 8)))
    modifiers += [f"{name}{bound}" for name, bound in (("mi", least), ("ma", most)) if bound is not None]
    target = draw(st.none() | st.integers(2, 7))
    failure = None if target is None else draw(st.none() | st.integers(0, 2))
    modifiers += [f"{name}{bound}" for name, bound in (("t", target), ("f", failure)) if bound is not None]

    def score(face):
        face = min(max(face, -99 if least is None else least), 10**6 if most is None else most)
        return face if target is None else (face >= target) - (failure is not None and face <= failure)

    count = draw(st.integers(1, most_dice))
    trims = draw(
        st.lists(st.tuples(st.sampled_from(["kh", "kl", "dh", "dl"]), st.integers(1, 3)), max_size=2)
    )
    if pool_total(icepool.Die([1]), count, trims, unchanged).max_outcome() == 0:
        trims = []
    top = die.max_outcome()
    if endless and die.probability(top) <= Fraction(1, 4) and count <= 3 and draw(st.booleans()):
        compound = draw(st.booleans())
        modifiers.append(f"{'!!' if compound else 'e'}={top}")
        if compound:
            die = die.explode([top], depth=28)
        else:
            first, scored, die = die, score, die.map(score)
            for _ in range(28):
                die = first.map(
                    {face: scored(face) + (die if face == top else 0) for face in first}
                ).simplify()
            trims, score = [], unchanged
    text += "".join(draw(st.permutations(modifiers))) + "".join(f"{kind}{n}" for kind, n in trims)
    if draw(st.integers(0, 4)) == 0:
        counts = icepool.d(count + 1) - 1
        return Case(f"(d{count + 1}-1){text}", counts.map(lambda n: pool_total(die, n, trims, score)))
    return Case(f"{count}{text}", pool_total(die, count, trims, score))


@st.composite
def compounds(draw, parts):
    a, b = draw(parts), draw(parts)
    name = draw(st.sampled_from([*ARITHMETIC, *COMPARISONS, *ROUNDINGS, "/", "min", "max", "abs", "neg"]))

    def of_both(function):
        return icepool.map(lambda x, y: int(function(x, y)), a.die, b.die).simplify()

    if name in ("abs", "neg"):
        return Case(f"{name.replace('neg', '-')}({a.text})", a.die.map(getattr(operator, name)))
    if name in ("min", "max"):
        return Case(f"{name}({a.text}, {b.text})", of_both(min if name == "min" else max))
    if name == "/":
        return Case(f"(({a.text})/(2*({b.text})+1))", of_both(lambda x, y: x // (2 * y + 1)))
    if name in ROUNDINGS:
        if "/" in a.text + b.text:  # its divisions would turn exact inside the function
            return a
        rounded = of_both(lambda x, y: ROUNDINGS[name](Fraction(x, 2 * y + 1) + Fraction(1, 2)))
        return Case(f"{name}(({a.text})/(2*({b.text})+1) + 1/2)", rounded)
    return Case(f"({a.text} {name} {b.text})", of_both((ARITHMETIC | COMPARISONS)[name]))


def cases(*, most_dice, most_sides, most_terms, endless):
    numbers = st.integers(0, 9).map(lambda number: Case(str(number), icepool.Die([number])))
    terms = dice_terms(most_dice, most_sides, endless)
    return st.recursive(st.one_of(terms, terms, numbers), compounds, max_leaves=most_terms)
