"""What people type or upload, turned into values or a refusal."""
