// A stored dimension's kind converts to DimNode::Kind with a cast.
#pragma once

#include "core/dim_algebra.h"
#include "graph_generated.h"

namespace vkc {

constexpr schema::DimKind stored_kind(DimNode::Kind kind) { return static_cast<schema::DimKind>(kind); }

static_assert(stored_kind(DimNode::Kind::number) == schema::DimKind::number &&
              stored_kind(DimNode::Kind::symbol) == schema::DimKind::symbol &&
              stored_kind(DimNode::Kind::add) == schema::DimKind::add &&
              stored_kind(DimNode::Kind::multiply) == schema::DimKind::multiply &&
              stored_kind(DimNode::Kind::floor_div) == schema::DimKind::floor_div &&
              stored_kind(DimNode::Kind::min) == schema::DimKind::minimum &&
              stored_kind(DimNode::Kind::max) == schema::DimKind::maximum &&
              stored_kind(DimNode::Kind::float_numerator) == schema::DimKind::float_numerator &&
              stored_kind(DimNode::Kind::float_denominator) == schema::DimKind::float_denominator);

}  // namespace vkc
