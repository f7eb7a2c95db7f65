"""What a player written in Python is made of, so that one is never resumed as another."""

import argparse
import hashlib
import inspect
import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ._bot import Bot
from ._custom import CustomBot
from ._net import ValueNet
from ._text import TextAgent

PLAIN = (type(None), bool, int, float, complex, str, bytes, np.generic)
#: A library's object is searched for weights only this deep. Its client or logger leads anywhere.
MOST_DEPTH = 3


class Content:
    """The hash of the code that an object runs and of the weights that it reaches.

    With `is_whole` it covers every other value that the code reads too. `unread` then names the
    type of one that can't be looked into, if there is one.
    """

    def __init__(self, root: object, *, is_whole: bool) -> None:
        self.unread: str | None = None
        #: Every name in the code.
        self.names: set[str] = set()
        self.text_agents: list[TextAgent] = []
        self._is_whole, self._hash = is_whole, hashlib.sha256()
        self._seen: dict[int, object] = {}
        # Of these, only what the code names counts. `args.resume` is no part of a player.
        self._namespaces: list[dict[str, Any]] = []
        self._add(root, 0)
        while named := [(own, key) for own in self._namespaces for key in self.names & own.keys()]:
            for own, key in sorted(named, key=lambda pair: pair[1]):
                self._add(own.pop(key), 0)
        self.digest = self._hash.hexdigest()

    def _note(self, value: object, *, always: bool = False) -> None:
        if always or self._is_whole:
            self._hash.update(repr(value).encode(errors="backslashreplace"))

    def _add(self, value: Any, depth: int) -> None:
        """`depth` counts the library objects that it lies inside."""
        if isinstance(value, PLAIN):
            self._note(value)
        elif id(value) not in self._seen:
            self._seen[id(value)] = value
            try:
                parts = self._parts(value, depth)
            except Exception:
                parts, self.unread = [], type(value).__name__ if self._is_whole else None
            for part in parts:
                self._add(part, depth + _is_library_object(value))

    def _parts(self, value: Any, depth: int) -> list[Any]:
        if isinstance(value, ValueNet):
            self._note(value._bot._bot.identity()["weights"], always=True)
        elif isinstance(value, Bot):
            self._note(value._bot.identity(), always=True)
            return list(value.__getstate__().values()) if isinstance(value, CustomBot) else []
        elif isinstance(value, FunctionType):
            return self._parts_of_function(value, depth)
        elif isinstance(value, type):
            return self._parts_of_class(value) if depth == 0 or not _is_library(value) else []
        elif isinstance(value, ModuleType | argparse.Namespace | SimpleNamespace):
            if not isinstance(value, ModuleType) or not _is_library(value):
                self._namespaces.append(dict(vars(value)))
        elif isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        elif isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        elif isinstance(value, staticmethod | classmethod | property):
            return [getattr(value, "__func__", None), getattr(value, "fget", None)]
        elif isinstance(value, Mapping | list | tuple | set | frozenset):
            self._note(len(value))
            items = value.items() if isinstance(value, Mapping) else value
            return sorted(items, key=repr) if isinstance(value, set | frozenset) else list(items)
        elif hasattr(type(value), "__array__"):
            return self._parts_of_array(value)
        else:
            return self._parts_of_object(value, depth)
        return []

    def _parts_of_function(self, function: FunctionType, depth: int) -> list[Any]:
        is_own = not _is_library(function)
        names = self._add_code(function.__code__) if is_own or depth == 0 else set()
        parts: list[Any] = [function.__defaults__, function.__kwdefaults__]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # It has not been given a value yet.
                parts.append(cell.cell_contents)
        if is_own:
            self.names |= names
            parts += [function.__globals__.get(name) for name in sorted(names)]
        return parts

    def _add_code(self, code: CodeType) -> set[str]:
        self._note((code.co_code, code.co_names), always=True)
        names = set(code.co_names)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                names |= self._add_code(constant)
            else:
                is_set = isinstance(constant, frozenset)
                self._note(sorted(map(repr, constant)) if is_set else constant, always=True)
        return names

    def _parts_of_class(self, kind: type) -> list[Any]:
        self.names.add(kind.__name__)
        self._note(kind.__qualname__)
        members = vars(kind).items()
        methods = [own for _, own in members if isinstance(own, FunctionType)]
        if _is_library(kind):
            return methods
        data = [own for key, own in members if not key.startswith(("__", "_abc_"))]
        return [
            *methods,
            *(own for own in data if not inspect.ismemberdescriptor(own)),
            kind.__bases__,
        ]

    def _parts_of_array(self, value: Any) -> list[Any]:
        if hasattr(value, "detach"):
            # NumPy has no bfloat16.
            value = value.detach().cpu()
            value = value.float() if "bfloat" in str(value.dtype) else value
        array = np.ascontiguousarray(value)
        if array.dtype.hasobject:
            return list(array.flat)
        self._note((array.dtype, array.shape), always=True)
        self._hash.update(array.reshape(-1).view(np.uint8).data)
        return []

    def _parts_of_object(self, value: Any, depth: int) -> list[Any]:
        if isinstance(value, TextAgent):
            self.text_agents.append(value)
        if hasattr(type(value), "state_dict"):
            return [type(value), value.state_dict(), vars(value)]
        if depth >= MOST_DEPTH:
            raise RecursionError
        slots = getattr(type(value), "__slots__", ())
        if state := getattr(value, "__dict__", None) or [
            getattr(value, own, None) for own in slots
        ]:
            return [type(value), state]
        if not _is_library(type(value)):
            return [type(value)]
        if self._is_whole:
            self._hash.update(pickle.dumps(value))
        return [getattr(value, "__self__", None)]


def _is_library(thing: Any) -> bool:
    name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
    package, path = name.partition(".")[0], getattr(sys.modules.get(name), "__file__", None) or ""
    return package in {*sys.stdlib_module_names, "spider_gym"} or "-packages" in path


def _is_library_object(value: Any) -> bool:
    """A net's layers may be nested to any depth."""
    kind = type(value)
    is_plumbing = kind.__module__ in ("builtins", "collections", "functools")
    return _is_library(kind) and not is_plumbing and not hasattr(kind, "state_dict")
