// What the shells' scripts in tools/completion/ ask of the command, so that they know no flag themselves.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "commands/options.h"

namespace vkc::cli {

/// What the last of `words` may become. They are those after "vkc". None means that a file may go there.
std::vector<std::string> completions(std::span<const Command> commands, std::span<const std::string> words);

}  // namespace vkc::cli
