// The conformance table. Each file of this folder adds one group of cases; conformance_test.cpp runs them.
#pragma once

#include <fmt/core.h>

#include "support/example.h"

namespace vkc {

/// A small graph with its inputs. `build` gives the last output, and may add others itself.
struct Case {
  std::string name;
  std::function<Value(Example&)> build;
};

class Cases {
 public:
  void add(std::string name, std::function<Value(Example&)> build);
  /// One node on one seeded input, named after the node's attributes and the input's type.
  void add(const Primitive& op, const Shape& shape, const Fill& fill = {});
  /// The same with NaN and infinities in the input.
  void add_with_specials(const Primitive& op, const Shape& shape);
  /// `build` followed in turn by each chain of Maps that is fused into the kernel before it.
  void add_with_epilogues(const std::string& name, const std::function<Value(Example&)>& build);

  const std::vector<Case>& list() const { return list_; }

 private:
  std::vector<Case> list_;
};

/// "Softmax axis=1 logarithm=false on float32 2x3".
std::string case_name(const Primitive& op, const Shape& shape, DType dtype = f32);

inline constexpr std::array all_dtypes = {f32, f16, f64, i8, i16, i32, i64, u8, u16, u32, u64, boolean};

/// Longer than one row of workgroups of single invocations, and a multiple of no tile.
inline constexpr int64_t long_axis = 70'001;
/// More elements than 65,535 workgroups of 64 invocations hold, even at four to an invocation.
inline constexpr int64_t past_workgroup_limit = 17'000'003;

void add_arg_reduce_cases(Cases& cases);
void add_conv_cases(Cases& cases);
void add_conv_transpose_cases(Cases& cases);
void add_cumulate_cases(Cases& cases);
void add_grid_sample_cases(Cases& cases);
void add_indexing_cases(Cases& cases);
void add_layout_cases(Cases& cases);
void add_map_cases(Cases& cases);
void add_matmul_cases(Cases& cases);
void add_movement_cases(Cases& cases);
void add_paint_image_cases(Cases& cases);
void add_pool_cases(Cases& cases);
void add_recurrent_cases(Cases& cases);
void add_reduce_cases(Cases& cases);
void add_resize_cases(Cases& cases);
void add_roi_align_cases(Cases& cases);
void add_sample_image_cases(Cases& cases);
void add_softmax_cases(Cases& cases);
void add_top_k_cases(Cases& cases);

}  // namespace vkc
