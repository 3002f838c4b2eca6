"""kjit as loopy's back end, for the CPU, CUDA and OpenCL.

>>> knl = loopy.make_kernel(..., target=kjit.loopy.Target(device="cuda"))
>>> event, (out,) = knl.executor()(a=a)

docs/loopy.md describes it.
"""

from ._route import MissingArrayError
from ._target import Target

__all__ = ["MissingArrayError", "Target"]
