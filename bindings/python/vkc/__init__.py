"""Compiles ONNX models, adds pre- and post-processing to them, and runs them on Vulkan."""

# ruff: noqa: F403
from vkc import _native
from vkc._compile import compile as compile
from vkc._elementwise import *
from vkc._graph import Builder as Builder
from vkc._graph import Value as Value
from vkc._heads import *
from vkc._images import *
from vkc._layers import *
from vkc._layout import *
from vkc._model import Model as Model
from vkc._model import Named as Named
from vkc._model import Port as Port
from vkc._model import load as load
from vkc._native import Dim as Dim
from vkc._native import Error as Error
from vkc._native import UnsupportedError as UnsupportedError
from vkc._reductions import *
from vkc._session import Device as Device
from vkc._session import DeviceInfo as DeviceInfo
from vkc._session import Pixels as Pixels
from vkc._session import Session as Session
from vkc._session import devices as devices

__version__ = _native.version
