"""The C headers, as cffi reads them."""

import functools
import re
import subprocess
from pathlib import Path

import cffi

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "bindings" / "c" / "include"
HEADERS = sorted(path.relative_to(INCLUDE) for path in INCLUDE.rglob("*.h"))
# Vulkan's own header is too much for cffi. These are its types on a 64-bit machine.
VULKAN_TYPES = """
typedef void *VkInstance, *VkPhysicalDevice, *VkDevice, *VkQueue, *VkCommandBuffer;
typedef void *PFN_vkGetInstanceProcAddr;
typedef uint64_t VkBuffer, VkImage, VkSampler, VkSamplerYcbcrConversion, VkSemaphore, VkFence;
typedef uint32_t VkFormat, VkImageLayout, VkImageTiling, VkBufferUsageFlags;
"""


@functools.cache
def declarations(*headers):
    source = "".join(f'#include "{header}"\n' for header in headers)
    command = ["cc", "-E", "-I", INCLUDE, "-"]
    expanded = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    parts = re.split(r'^# \d+ "(.*)".*$', expanded, flags=re.MULTILINE)
    return "".join(text for file, text in zip(parts[1::2], parts[2::2], strict=True) if str(INCLUDE) in file)


def names_in(*headers):
    return set(re.findall(r"\w+", declarations(*headers)))


def parameters(function):
    (listed,) = re.findall(rf"\b{function}\(([^)]*)\)", declarations(*HEADERS))
    return [name for name in re.findall(r"(\w+)\s*(?:,|$)", listed) if name != "void"]


ffi = cffi.FFI()
ffi.cdef(VULKAN_TYPES + declarations(*HEADERS))

FUNCTIONS = sorted(set(re.findall(r"\b(vkc_\w+)\(", declarations(*HEADERS))))
CONSTANTS = {name: int(number) for name, number in re.findall(r"(VKC_\w+) = (-?\d+)", declarations(*HEADERS))}
STRUCTS = {name: ffi.typeof(name) for name in re.findall(r"struct (vkc_\w+) \{", declarations(*HEADERS))}
