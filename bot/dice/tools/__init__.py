"""/dice: divided dice, conversions and shapes."""
