"""Mass combat: volleys on one d%, and single-roll charts."""
