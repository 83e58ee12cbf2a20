"""Everything that depends on Numba. Compiling changes only the speed, so a reader of the learners can skip this."""
