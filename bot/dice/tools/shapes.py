"""Solids that are fair by symmetry: the isohedra (K. R. McLean, Mathematical Gazette 74, 1990)."""

from typing import NamedTuple


class Solid(NamedTuple):
    name: str
    faces: int
    edges: int

    @property
    def vertices(self) -> int:
        return 2 + self.edges - self.faces  # Euler


PLATONIC = (
    Solid("tetrahedron", 4, 6),
    Solid("cube", 6, 12),
    Solid("octahedron", 8, 12),
    Solid("dodecahedron", 12, 30),
    Solid("icosahedron", 20, 30),
)
CATALAN = (
    Solid("triakis tetrahedron", 12, 18),
    Solid("rhombic dodecahedron", 12, 24),
    Solid("triakis octahedron", 24, 36),
    Solid("tetrakis hexahedron", 24, 36),
    Solid("deltoidal icositetrahedron", 24, 48),
    Solid("pentagonal icositetrahedron", 24, 60),
    Solid("rhombic triacontahedron", 30, 60),
    Solid("disdyakis dodecahedron", 48, 72),
    Solid("triakis icosahedron", 60, 90),
    Solid("pentakis dodecahedron", 60, 90),
    Solid("deltoidal hexecontahedron", 60, 120),
    Solid("pentagonal hexecontahedron", 60, 150),
    Solid("disdyakis triacontahedron", 120, 180),
)
_POLYGONS = {3: "trigonal", 4: "tetragonal", 5: "pentagonal", 6: "hexagonal", 7: "heptagonal", 8: "octagonal"}


def isohedra(faces: int) -> list[Solid]:
    solids = [solid for solid in PLATONIC + CATALAN if solid.faces == faces]
    around, odd = divmod(faces, 2)
    if around >= 3 and not odd:
        polygon = _POLYGONS.get(around, f"{around}-gonal")
        solids += [
            Solid(f"{polygon} trapezohedron", faces, 4 * around),
            Solid(f"{polygon} bipyramid", faces, 3 * around),
        ]
    return solids
