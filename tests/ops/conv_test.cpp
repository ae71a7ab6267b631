#include "conv/conv.h"

#include "cases.h"
#include "conv_transpose/conv_transpose.h"

namespace vkc {
namespace {

struct Layer {
  Shape data, weights;
  Window window;
  int64_t groups = 1;
  DType dtype = f32;
};

enum class Feed { constants, weights, bias, weights_and_bias, all_but_data };

Window same(int64_t pad, int64_t stride = 1, int64_t dilation = 1) {
  return {{stride, stride}, {dilation, dilation}, {pad, pad}, {pad, pad}};
}

template <class Op>
Case layer_case(const Layer& layer, Feed feed = Feed::constants) {
  constexpr std::array feeds = {"", " weights fed", " bias fed", " weights and bias fed", " constant data"};
  const Op op = {layer.window, layer.groups};
  const int64_t channels = std::is_same_v<Op, op::Conv> ? layer.weights[0] : layer.weights[1] * layer.groups;
  const auto build = [=](Example& e) {
    const auto operand = [&](const Shape& shape, bool fed) {
      return fed ? e.input(shape, {layer.dtype}) : e.constant(shape, {layer.dtype});
    };
    return e.node(op, {operand(layer.data, feed != Feed::all_but_data),
                       operand(layer.weights, feed != Feed::constants && feed != Feed::bias),
                       operand({channels}, feed >= Feed::bias)});
  };
  return {fmt::format("{} weights {}{}", case_name(op, layer.data, layer.dtype), to_string(layer.weights),
                      feeds[static_cast<size_t>(feed)]),
          build};
}

/// `typical` has one layer for each kernel; those also run with fed operands and with epilogues.
template <class Op>
void add_layers(Cases& cases, const std::vector<Layer>& typical, const std::vector<Layer>& others) {
  const auto add = [&](const Layer& layer, Feed feed) {
    const Case one = layer_case<Op>(layer, feed);
    cases.add(one.name, one.build);
  };
  for (const Layer& layer : others) add(layer, Feed::constants);
  for (const Feed feed : {Feed::weights, Feed::bias, Feed::all_but_data}) add(typical[0], feed);
  for (Layer layer : typical) {
    add(layer, Feed::constants);
    add(layer, Feed::weights_and_bias);
    const Case plain = layer_case<Op>(layer);
    cases.add_with_epilogues(plain.name, plain.build);
    layer.dtype = f16;
    add(layer, Feed::constants);
  }
}

}  // namespace

void add_conv_cases(Cases& cases) {
  add_layers<op::Conv>(cases,
                       {
                           {{2, 5, 7, 9}, {7, 5, 3, 3}, same(1)},
                           {{2, 13, 5, 7}, {21, 13, 1, 1}},
                           {{2, 6, 9, 11}, {6, 1, 3, 3}, same(1), 6},
                           {{1, 6, 6, 5}, {10, 3, 3, 3}, same(1), 2},
                       },
                       {
                           // Pointwise.
                           {{1, 1, 1, 1}, {1, 1, 1, 1}},
                           {{1, 16, 8, 8}, {32, 16, 1, 1}},
                           {{1, 96, 17, 17}, {24, 96, 1, 1}},
                           {{3, 321, 1, 1}, {67, 321, 1, 1}},
                           {{1, 3, 33, 1}, {1, 3, 1, 1}},
                           {{1, 8, 9, 9}, {5, 8, 1, 1}, same(0, 2)},
                           {{1, 4, 3, 3}, {4, 4, 1, 1}, same(2)},
                           {{1, 5, 4, 4}, {3, 5, 1, 1}, {}, 1, f64},
                           // Dense.
                           {{1, 3, 33, 33}, {32, 3, 3, 3}, same(1, 2)},
                           {{1, 1, 12, 12}, {8, 1, 5, 5}, same(2)},
                           {{1, 3, 20, 19}, {9, 3, 7, 7}, same(3, 2)},
                           {{1, 32, 10, 10}, {32, 32, 3, 3}, same(1)},
                           {{1, 3, 16, 24}, {21, 3, 8, 8}, same(0, 8)},
                           {{1, 8, 9, 9}, {4, 8, 3, 3}, same(12, 1, 12)},
                           {{2, 5, 11, 13}, {3, 5, 2, 4}, {{3, 2}, {2, 1}, {0, 3}, {2, 1}}},
                           {{1, 4, 8, 8}, {4, 4, 3, 3}, {{2, 2}, {1, 1}, {0, 0}, {1, 1}}},
                           {{1, 5, 6, 7}, {2, 5, 6, 7}},
                           {{1, 2, 1, 1}, {3, 2, 3, 3}, same(4)},
                           {{1, 6, 9, 4}, {6, 6, 7, 1}, {.pads_begin = {3, 0}, .pads_end = {3, 0}}},
                           // Depthwise, and with channel multipliers.
                           {{1, 32, 17, 17}, {32, 1, 3, 3}, same(1, 2), 32},
                           {{1, 8, 16, 16}, {8, 1, 3, 3}, {{2, 2}, {1, 1}, {0, 0}, {1, 1}}, 8},
                           {{1, 21, 9, 10}, {21, 1, 3, 3}, same(2, 1, 2), 21},
                           {{1, 12, 9, 9}, {12, 1, 3, 3}, same(4, 1, 4), 12},
                           {{1, 5, 10, 13}, {5, 1, 5, 5}, same(2), 5},
                           {{2, 3, 13, 12}, {3, 1, 5, 5}, same(2, 2), 3},
                           {{1, 4, 8, 8}, {4, 1, 7, 7}, same(3), 4},
                           {{1, 7, 9, 12}, {7, 1, 2, 3}, {{1, 3}, {3, 2}, {1, 0}, {0, 2}}, 7},
                           {{1, 5, 3, 3}, {5, 1, 1, 1}, {}, 5},
                           {{1, 3, 7, 7}, {6, 1, 3, 3}, same(1), 3},
                           {{2, 5, 6, 6}, {15, 1, 3, 3}, same(1, 2), 5},
                           {{1, 4, 5, 5}, {32, 1, 3, 3}, same(1), 4},
                           // Groups that do and do not fill slices of four channels.
                           {{1, 16, 6, 6}, {24, 8, 3, 3}, same(1), 2},
                           {{2, 12, 5, 5}, {12, 4, 1, 1}, {}, 3},
                           {{1, 8, 5, 5}, {6, 4, 3, 3}, same(1, 2), 2},
                           {{1, 10, 5, 5}, {8, 5, 1, 1}, {}, 2},
                           {{1, 14, 4, 4}, {7, 2, 3, 3}, same(1), 7},
                           // Extremes of size.
                           {{0, 3, 5, 5}, {4, 3, 3, 3}},
                           {{1, 3, 5, 5}, {0, 3, 3, 3}},
                           {{1, 0, 5, 5}, {4, 0, 3, 3}},
                           {{1, 2, 0, 3}, {3, 2, 1, 1}, same(1)},
                           {{1, 2, 1, long_axis}, {3, 2, 1, 3}, {.pads_begin = {0, 1}}},
                           {{1, 3, long_axis, 1}, {3, 1, 3, 1}, {}, 3},
                           {{long_axis, 2, 1, 1}, {3, 2, 1, 1}},
                           {{1, 1, 1, 2}, {long_axis, 1, 1, 1}},
                       });
  for (const int64_t kernel : {1, 3}) {
    for (const int64_t groups : {1, 2, 6}) {
      cases.add(fmt::format("Conv kernel={} groups={} keeps NaN and infinities local", kernel, groups),
                [=](Example& e) {
                  return e.conv(e.input_with_specials({1, 6, 9, 9}), 6, kernel, groups);
                });
    }
  }
}

void add_conv_transpose_cases(Cases& cases) {
  add_layers<op::ConvTranspose>(cases, {{{2, 5, 4, 6}, {5, 7, 3, 3}, same(1, 2)}},
                                {
                                    {{1, 1, 1, 1}, {1, 1, 1, 1}},
                                    {{1, 16, 8, 8}, {16, 1, 2, 2}, same(0, 2)},
                                    {{1, 8, 7, 5}, {8, 21, 4, 4}, same(1, 2)},
                                    {{1, 3, 5, 5}, {3, 4, 3, 3}},
                                    {{1, 3, 4, 4}, {3, 2, 2, 2}, same(0, 3)},
                                    {{1, 4, 4, 5}, {4, 3, 3, 3}, same(1, 2, 2)},
                                    {{2, 3, 4, 5}, {3, 5, 2, 3}, {{3, 2}, {2, 3}, {1, 0}, {2, 3}}},
                                    {{1, 4, 4, 4}, {4, 4, 3, 3}, {{2, 2}, {1, 1}, {-2, 0}, {-1, -1}}},
                                    {{1, 5, 4, 4}, {5, 1, 4, 4}, same(1, 2), 5},
                                    {{1, 8, 3, 3}, {8, 4, 3, 3}, same(0, 2), 2},
                                    {{2, 6, 3, 3}, {6, 3, 2, 2}, same(0, 2), 3},
                                    {{0, 3, 2, 2}, {3, 4, 2, 2}},
                                    {{1, 0, 2, 2}, {0, 4, 2, 2}},
                                    {{1, 1, 1, long_axis}, {1, 2, 1, 3}, {{1, 2}}},
                                });
}

}  // namespace vkc
