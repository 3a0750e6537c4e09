"""Places, each with its rates, tables and climate."""
