// What the benchmark's programs share: their arguments, and giving up.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "gpu/tuning.h"
#include "vkc/model.h"

namespace vkc::bench {

[[noreturn]] inline void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(1);
}

inline void must(const Status& status) {
  if (!status) fail(status.message());
}

template <class T>
T must(Result<T> result) {
  must(result.status());
  return *std::move(result);
}

/// Pairs of "--name value". The Python commands write them, and have checked them.
class Arguments {
 public:
  Arguments(int count, char** words) {
    if (count % 2 == 0) fail("expected pairs of --name value; bench/run starts this program");
    for (int i = 1; i < count; i += 2) values_[words[i]] = words[i + 1];
  }

  /// Empty if it was not given.
  std::string operator[](const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? "" : found->second;
  }

  SessionOptions session_options() const {
    return {.precision = (*this)["--precision"] == "fp16" ? Precision::fp16 : Precision::fp32};
  }

  std::optional<Tuning> forced_tuning() const {
    const std::string family = (*this)["--defaults"];
    if (family.empty()) return {};
    return default_tuning(family == "adreno" ? GpuFamily::adreno : GpuFamily::mali);
  }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace vkc::bench
