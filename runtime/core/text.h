// Users' text in messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vkc {

/// `text` with control characters and invalid UTF-8 escaped, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// printable(text) in double quotes.
std::string in_quotes(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

}  // namespace vkc
