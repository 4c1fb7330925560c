"""The `kernel` decorator: Numba with a disk cache that cannot go stale."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

from ..cache import cache_root
from ..clock import compiling
from .disk_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

FAST = frozenset({"reassoc", "contract", "nsz", "arcp"})
"""Lets sums vectorise. Unlike full fastmath, it keeps NaN and infinity detectable."""


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(
    *, fastmath: frozenset[str] = ..., inline: bool = ..., allocates: bool = ..., inner: bool = ...
) -> Callable[[Function], Function]: ...


def kernel(
    function: Any = None,
    /,
    *,
    fastmath: frozenset[str] = frozenset(),
    inline: bool = False,
    allocates: bool = True,
    inner: bool = False,
) -> Any:
    """Compile a function at its first call. It releases the GIL and divides as NumPy does.

    Its cache is keyed on the kernel files of its own folder, of this folder, and of any folder
    from which its module imports a kernel by name. Take constants and records from those only.

    One that neither `allocates` nor returns an array skips reference counting. An `inner` one
    does too, and only kernels may call it. Both compile sooner. LLVM inlines an `inner` one,
    since a call copies seven words or more for each array.
    """

    def decorate(function: Function) -> Function:
        compiled = numba.njit(
            nogil=True,
            error_model="numpy",
            fastmath=set(fastmath) or False,
            inline="always" if inline else "never",
            _nrt=allocates and not inner,
            forceinline=inner,
            no_cpython_wrapper=inner,
            no_cfunc_wrapper=inner or not allocates,
        )(function)
        folder = _cache_folder(_folder_of(function), _callee_folders(function))
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled._cache = KernelCache(function)  # as `cache=True` does with Numba's own
        finally:
            numba.config.CACHE_DIR = usual
        return cast(Function, compiled)

    return decorate(function) if function else decorate


def _folder_of(function: Any) -> Path:
    return Path(function.__code__.co_filename).parent


def _callee_folders(function: Any) -> frozenset[Path]:
    """The folders of every kernel that this one can reach through its module's imports."""
    folders = {Path(__file__).parent}
    for value in function.__globals__.values():
        callee = getattr(value, "py_func", None)
        if callee and callee.__module__ != function.__module__:
            folders |= {_folder_of(callee), *_callee_folders(callee)}
    return frozenset(folders)


@cache
def _cache_folder(sources: Path, callees: frozenset[Path]) -> Path:
    """Numba notices a change to a kernel's own file only, not to the files of its callees."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(path for folder in {sources, *callees} for path in folder.glob("*.py")):
        text = path.read_bytes()
        if any(mark in text for mark in (b"@kernel", b"@intrinsic", b"NamedTuple")):
            digest.update(text)
    return cache_root() / f"{sources.name}-{digest.hexdigest()[:16]}"


class _CompileTimerListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        compiling.__enter__()

    def on_end(self, _: Any) -> None:
        compiling.__exit__()


class _CompileProgressListener(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        if compiling.on_compile and not function.__module__.startswith("numba"):
            compiling.on_compile(function.__name__)

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compiler_lock", _CompileTimerListener())
event.register("numba:compile", _CompileProgressListener())
