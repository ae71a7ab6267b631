// The C API, in the library vkc_c. vkc/c/core.h has the rules that every call follows, and docs/c.md is the
// guide. vkc/c/vulkan.h and vkc/c/onnx.h are included by themselves.
#pragma once

#include "vkc/c/builder.h"
#include "vkc/c/core.h"
#include "vkc/c/device.h"
#include "vkc/c/functions.h"
#include "vkc/c/heads.h"
#include "vkc/c/model.h"
#include "vkc/c/stream.h"
#include "vkc/c/tensor.h"
