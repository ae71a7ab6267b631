// The flags that put pre- and post-processing round a model.
#pragma once

#include "commands/options.h"
#include "processing/processing.h"

namespace vkc::cli {

void add_processing(Command& command, ProcessingOptions& options);

}  // namespace vkc::cli
