"""Sojourn's engine. Every module here is internal: docs/architecture.md says what is promised."""
