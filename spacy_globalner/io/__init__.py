"""Record readers, atomic writes, file locks and format version checks."""
