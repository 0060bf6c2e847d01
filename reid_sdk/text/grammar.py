"""Parses lexemes with query.lark. Each token of the tree holds the lexemes that it matched, as its `value`."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any

import lark
from lark.common import LexerConf
from lark.parsers.lalr_analysis import Shift

from reid_sdk.text.lexer import Lexeme


class _Terminals(lark.lexer.Lexer):
    """Takes the terminal of highest priority that matches and that the parser can use.

    Lark's own contextual lexer also offers terminals that the parser then rejects, and compiles a pattern per state.
    """

    __future_interface__ = 2

    def __init__(self, configuration: LexerConf) -> None:
        ordered = sorted(configuration.terminals, key=lambda terminal: -terminal.priority)
        self._patterns = {terminal.name: re.compile(terminal.pattern.to_regexp()) for terminal in ordered}

    def lex(self, lexer_state: Any, parser_state: Any) -> Iterator[lark.Token]:
        lexemes: list[Lexeme] = lexer_state.text
        classes, position, read = "".join(f"{lexeme.word_class} " for lexeme in lexemes), 0, 0
        while position < len(classes):
            expected = parser_state.parse_conf.states[parser_state.position]
            name, found = next(
                (name, found)
                for name, pattern in self._patterns.items()
                if name in expected and (found := pattern.match(classes, position)) and _can_use(parser_state, name)
            )
            position, length = found.end(), found[0].count(" ")
            token = lark.Token(name, found[0])
            token.value = lexemes[read : (read := read + length)]
            yield token


def _can_use(parser_state: Any, terminal: str) -> bool:
    """Whether the parser, after the reductions that the terminal sets off, would shift it."""
    table, stack = parser_state.parse_conf.states, parser_state.state_stack
    while terminal in table[stack[-1]]:
        action, rule = table[stack[-1]][terminal]
        if action is Shift:
            return True
        stack = stack[: len(stack) - len(rule.expansion)]
        stack.append(table[stack[-1]][rule.origin.name][1])
    return False


@cache
def _parser() -> lark.Lark:
    grammar = resources.files("reid_sdk_grammar").joinpath("query.lark").read_text("utf-8")
    return lark.Lark(grammar, start="description", parser="lalr", lexer=_Terminals)


def parse(lexemes: list[Lexeme]) -> lark.Tree:
    return _parser().parse(lexemes)  # type: ignore[arg-type]


def subtrees(tree: lark.Tree, *names: str) -> Iterator[lark.Tree]:
    return (child for child in tree.children if isinstance(child, lark.Tree) and child.data in names)


def tokens(tree: lark.Tree, *terminals: str) -> Iterator[lark.Token]:
    return (child for child in tree.children if isinstance(child, lark.Token) and child.type in terminals)


def lexemes_of(node: lark.Tree | lark.Token) -> list[Lexeme]:
    if isinstance(node, lark.Token):
        return list(node.value)
    return [lexeme for child in node.children for lexeme in lexemes_of(child)]


def classes_of(token: lark.Token) -> list[str]:
    return [lexeme.word_class for lexeme in token.value]
