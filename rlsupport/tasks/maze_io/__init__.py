"""The stages of `read_maze`, in order: text, notation, form, borders, labels, checks, values."""
