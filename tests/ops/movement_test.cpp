// The primitives that move or make elements without computing on them.
#include "broadcast/broadcast.h"
#include "cases.h"
#include "concat/concat.h"
#include "dim_value/dim_value.h"
#include "gather/gather.h"
#include "iota/iota.h"
#include "pad/pad.h"
#include "reshape/reshape.h"
#include "slice/slice.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

void add_views(Cases& cases) {
  cases.add(op::Reshape{{7, 30}}, {2, 3, 5, 7});
  cases.add(op::Reshape{{1, 1}}, {});
  cases.add(op::Reshape{{0, 7}}, {3, 0});
  for (const Ints& order : {Ints{0, 2, 3, 1}, {0, 3, 1, 2}, {3, 2, 1, 0}, {1, 0, 2, 3}, {0, 1, 2, 3}}) {
    cases.add(op::Transpose{order}, {2, 5, 7, 3});
  }
  cases.add(op::Transpose{{1, 0}}, {67, 131});
  cases.add(op::Transpose{{1, 0}}, {long_axis, 3});
  cases.add(op::Transpose{{1, 0}}, {0, 3});
  cases.add(op::Transpose{{1, 0}}, {2051, 2053});
  cases.add(op::Transpose{{7, 0, 5, 2, 6, 1, 4, 3}}, {2, 3, 2, 3, 2, 2, 3, 2});
  cases.add_with_specials(op::Transpose{{1, 0}}, {9, 5});
  cases.add(op::Slice{{1, 1, 0, 2}, {1, 1, 2, 3}, {1, 3, 4, 2}}, {2, 5, 7, 9});
  cases.add(op::Slice{{4, 8}, {-1, -3}, {5, 3}}, {5, 9});
  cases.add(op::Slice{{5, 0}, {1, 1}, {0, 9}}, {5, 9});
  cases.add(op::Slice{{1, 2}, {max_elements, 1}, {1, 3}}, {5, 9});
  cases.add(op::Slice{{long_axis - 1}, {-1}, {long_axis}}, {long_axis});
  cases.add(op::Slice{Dims(8, 2), Ints(8, -2), Dims(8, 2)}, Shape(8, 3));
  cases.add(op::Broadcast{{2, 5, 3, 7}}, {1, 5, 1, 7});
  cases.add(op::Broadcast{{0, 3}}, {1, 3});
  cases.add(op::Broadcast{Dims(8, 2)}, {1, 2, 1, 2, 1, 2, 1, 2});
  cases.add("a stack of views", [](Example& e) {
    const Value wide = e.node(op::Broadcast{{4, 5, 6}}, {e.input({4, 1, 6})});
    const Value reversed =
        e.node(op::Slice{{5, 0, 1}, {-2, 1, 1}, {3, 4, 3}}, {e.transpose(wide, {2, 0, 1})});
    return e.relu(e.transpose(e.node(op::Reshape{{6, 6}}, {reversed}), {1, 0}));
  });
  cases.add_with_epilogues("Transpose", [](Example& e) {
    return e.transpose(e.input({2, 7, 9, 3}), {0, 3, 1, 2});
  });
}

void add_pad(Cases& cases, const op::Pad& pad, const Shape& shape, const Fill& fill = {}, bool fed = false) {
  cases.add(case_name(pad, shape, fill.dtype) + (fed ? " fill fed" : ""), [=](Example& e) {
    return e.node(pad, {e.input(shape, fill), fed ? e.input({}, fill) : e.constant({}, fill)});
  });
}

void add_pads(Cases& cases) {
  for (size_t i = 0; i < op::Pad::mode_names.size(); ++i) {
    const auto mode = static_cast<op::Pad::Mode>(i);
    add_pad(cases, {{0, 0, 1, 2}, {0, 0, 3, 0}, mode}, {2, 5, 4, 7});
    add_pad(cases, {{1, 2, 0, 1}, {0, 3, 1, 1}, mode}, {2, 5, 4, 7});
    add_pad(cases, {{3, 11}, {2, 9}, mode}, {1, 3});
    add_pad(cases, {Dims(8, 1), Dims(8, 0), mode}, Shape(8, 2));
    add_pad(cases, {{2}, {3}, mode}, {long_axis});
  }
  add_pad(cases, {{1, 0}, {1, 2}}, {3, 5}, {}, true);
  add_pad(cases, {{1, 0}, {1, 2}}, {0, 5});
  add_pad(cases, {}, {});
}

void add_concat(Cases& cases, int64_t axis, const Shape& shape, const Ints& sizes, const Fill& fill = {}) {
  cases.add(fmt::format("{} in parts {}", case_name(op::Concat{axis}, shape, fill.dtype), to_string(sizes)),
            [=](Example& e) {
              Values parts;
              for (const int64_t size : sizes) {
                Shape part = shape;
                part[axis] = size;
                parts.push_back(parts.size() == 2 ? e.constant(part, fill) : e.input(part, fill));
              }
              return e.node(op::Concat{axis}, parts);
            });
}

void add_concats(Cases& cases) {
  for (int64_t axis = 0; axis < 4; ++axis) add_concat(cases, axis, {2, 3, 5, 7}, {3, 1, 4});
  add_concat(cases, 0, {1}, {5});
  add_concat(cases, 1, {3, 1}, {0, 2, 0, 3});
  add_concat(cases, 1, {0, 1}, {2, 3});
  add_concat(cases, 1, {3, 1, 2}, Ints(20, 3));
  add_concat(cases, 5, Shape(8, 2), {1, 2});
  add_concat(cases, 1, {long_axis, 1}, {1, 2});
  cases.add("Concat of one value twice and a view of it", [](Example& e) {
    const Value x = e.relu(e.input({5, 5}));
    return e.node(op::Concat{1}, {x, e.transpose(x, {1, 0}), x});
  });
}

void add_gather(Cases& cases, int64_t axis, const Shape& data, const Shape& indices, const Fill& picks,
                const Fill& fill = {}) {
  const op::Gather gather = {axis};
  const std::string name = fmt::format("{} at {} {}", case_name(gather, data, fill.dtype),
                                       name_of(picks.dtype), to_string(indices));
  cases.add(name, [=](Example& e) { return e.node(gather, {e.input(data, fill), e.input(indices, picks)}); });
  if (fill.dtype != f32) return;
  cases.add(name + " constant data", [=](Example& e) {
    return e.node(gather, {e.constant(data), e.input(indices, picks)});
  });
  cases.add(name + " constant indices", [=](Example& e) {
    return e.node(gather, {e.input(data), e.constant(indices, picks)});
  });
}

void add_gathers(Cases& cases) {
  for (int64_t axis = 0; axis < 3; ++axis) add_gather(cases, axis, {5, 7, 5}, {2, 3}, {i64, -5, 4});
  add_gather(cases, 1, {3, 5}, {}, {i32, 0, 4});
  add_gather(cases, 0, {5, 3}, {0}, {i32, 0, 4});
  add_gather(cases, 0, {5, 3}, {40}, {i32, -12, 12});
  add_gather(cases, 0, {5, 3}, {9}, {i32, INT32_MIN, INT32_MAX});
  add_gather(cases, 0, {5, 3}, {9}, {u32, 0, UINT32_MAX});
  add_gather(cases, 0, {256}, {long_axis}, {u8, 0, 255});
  add_gather(cases, 2, {2, 2, 3, 2, 2}, {2, 1, 2, 3}, {i64, 0, 2});
}

}  // namespace

void add_movement_cases(Cases& cases) {
  add_views(cases);
  add_pads(cases);
  add_concats(cases);
  add_gathers(cases);
  for (const DType dtype : all_dtypes) {
    if (dtype == f32) continue;
    // Read as floats, the large int32 values are NaN, whose bits a copy must keep.
    const Fill fill = dtype == i32 ? Fill{i32, 0x7f800001, INT32_MAX} : any_of_type(dtype);
    cases.add(op::Transpose{{0, 3, 1, 2}}, {1, 3, 5, 7}, fill);
    add_pad(cases, {{1, 0}, {1, 2}}, {3, 5}, fill);
    add_concat(cases, 1, {3, 1}, {2, 3, 1}, fill);
    add_gather(cases, 0, {5, 3}, {4}, {i64, 0, 4}, fill);
  }
  for (const DType dtype : {f32, i32, i64, u8}) {
    cases.add(fmt::format("Iota {}", name_of(dtype)), [=](Example& e) {
      return e.map(ScalarOp::add, {e.node(op::Iota{long_axis, dtype}), e.input({1}, any_of_type(dtype))});
    });
  }
  cases.add("DimValue", [](Example& e) {
    return e.map(ScalarOp::add, {e.node(op::DimValue{{2, 3, 5}}), e.input({3}, any_of_type(i64))});
  });
}

}  // namespace vkc
