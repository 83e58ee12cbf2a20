"""Every notebook's coding exercises, and single-node mutants of their solutions."""

import ast
import re
from collections import namedtuple
from contextlib import redirect_stdout
from functools import cache
from unittest.mock import patch

import numpy as np

import rlsupport as rl
from rlsupport.course import list_notebooks
from rlsupport.course.checker import Exercise
from rlsupport.course.execution import read_notebook
from rlsupport.course.exercises import EXERCISES

Answer = namedtuple("Answer", "path function source check")


def read_sources(path, tag=None):
    cells = [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]
    return [cell.source for cell in cells if tag is None or tag in cell.metadata.get("tags", [])]


ANSWERS = {}
for path in list_notebooks():
    for source, check in zip(read_sources(path, "exercise"), read_sources(path, "check")):
        function = re.search(r"def (\w+)", source)[1]
        name = re.search(r'check\("(\w+)"|$', check)[1] or f"{path.stem[:2]}-{function}"
        ANSWERS[name] = Answer(path, function, source, check)


@cache
def build_namespacepace(name):
    """Return the names that an exercise may use. Those in the package's EXERCISES need only np and rl."""
    namespace, path = {"__name__": "__main__", "np": np, "rl": rl}, ANSWERS[name].path
    for source in [] if name in EXERCISES else [read_sources(path)[0], *read_sources(path, "setup")]:
        exec(source, namespace)
    return namespace


def define_answer(name, source=None):
    namespace = dict(build_namespacepace(name))
    exec(compile(source or ANSWERS[name].source, "<answer>", "exec"), namespace)
    return namespace[ANSWERS[name].function]


@cache
def get_exercise(name):
    """Return the Exercise that the notebook's own check cell uses."""
    answer = ANSWERS[name]
    with patch.object(Exercise, "judge", autospec=True, return_value=("", ())) as judge, redirect_stdout(None):
        exec(answer.check, build_namespacepace(name) | {answer.function: None})
    return judge.call_args.args[0]


FAMILIES = [
    [ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Pow, ast.Mod],
    [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq],
    [ast.And, ast.Or],
    [ast.BitAnd, ast.BitOr],
    ["max", "min", "sum", "mean"],
    ["maximum", "minimum"],
    ["argmax", "argmin"],
    ["any", "all"],
    ["zeros", "ones"],
]


def list_alternatives(kind):
    return [other for family in FAMILIES if kind in family for other in family if other != kind][:4]


def replace_fields(node, **fields):
    return type(node)(**(vars(node) | fields))


def generate_variants(node, variables):
    """Yield the nodes that can replace `node`."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right, replace_fields(node, left=right, right=left))
            yield from (replace_fields(node, op=other()) for other in list_alternatives(type(op)))
        case ast.AugAssign(target, op, value):
            yield from (ast.Pass(), ast.Assign([target], value, lineno=0))
            yield from (replace_fields(node, op=other()) for other in list_alternatives(type(op)))
        case ast.BoolOp(op, values):
            yield from (*values, *(replace_fields(node, op=other()) for other in list_alternatives(type(op))))
        case ast.Compare(ops=[op]):
            yield from (replace_fields(node, ops=[other()]) for other in list_alternatives(type(op)))
        case ast.UnaryOp(operand=inner) | ast.Subscript(inner, ctx=ast.Load()):
            yield inner
        case ast.If() | ast.IfExp():
            yield from (replace_fields(node, test=ast.Constant(truth)) for truth in (True, False))
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from map(ast.Constant, {value + 1, value - 1, value * 2, value * 1.1 or 0.1} - {value})
        case ast.Call(function, arguments):
            yield from arguments[:1] or ([function.value] if isinstance(function, ast.Attribute) else [])
        case ast.Attribute(attr=identifier):
            yield from (replace_fields(node, attr=other) for other in list_alternatives(identifier))
        case ast.Name(identifier, ast.Load()):
            others = [*variables, 0, 1] if identifier in variables else list_alternatives(identifier)
            for other in (other for other in others if other != identifier):
                yield replace_fields(node, id=other) if isinstance(other, str) else ast.Constant(other)
        case ast.Assign() | ast.Break() | ast.Continue() | ast.Return() | ast.Expr(ast.Call()):
            yield ast.Pass()


def generate_mutants(source):
    """Yield each source that differs from `source` in one node."""
    tree = ast.parse(source)
    arguments = [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    stored = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    variables = list(dict.fromkeys(arguments + stored))
    for parent in list(ast.walk(tree)):
        for field, children in ast.iter_fields(parent):
            for index, node in enumerate(children if isinstance(children, list) else [children]):
                for new in generate_variants(node, variables):
                    setattr(
                        parent,
                        field,
                        [*children[:index], new, *children[index + 1 :]] if isinstance(children, list) else new,
                    )
                    yield ast.unparse(tree)
                setattr(parent, field, children)
