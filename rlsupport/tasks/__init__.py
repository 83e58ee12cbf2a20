"""Tasks as tables, the two kinds of maze, and their exact answers."""
