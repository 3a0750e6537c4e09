"""Pools of d10s by each edition's rule, and matching sets."""
