// One web page that shows a plan: its graph, chunks, memory and times. It needs no other file.
#pragma once

#include <filesystem>
#include <string>

#include "frames/cost_model.h"
#include "plan/plan.h"
#include "vkc/model.h"
#include "vkc/pace.h"

namespace vkc::cli {

struct PageSubject {
  std::string title;
  const Model& model;
  const Plan& plan;
  std::string planned_for;
  CostModel costs;
  std::string timed_on;  ///< Empty if the costs are guesses.
  Pace pace;
};

Status write_page(const std::filesystem::path& path, const PageSubject& subject);

}  // namespace vkc::cli
