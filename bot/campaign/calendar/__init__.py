"""Months, weeks, moons and seasons for the clock's days."""
