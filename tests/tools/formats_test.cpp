#include <doctest/doctest.h>

#include <cmath>

#include "checking/tolerance.h"
#include "core/elements.h"
#include "formats/image.h"
#include "formats/labels.h"
#include "formats/npy.h"
#include "formats/text_file.h"
#include "vision/class_map.h"
#include "vision/photo.h"

namespace vkc::cli {
namespace {

using namespace std::string_view_literals;
using Values = std::vector<double>;
using Pixels = std::vector<std::uint8_t>;

std::string npy_with(std::string_view header, std::string_view data) {
  std::string bytes("\x93NUMPY\x01\x00"sv);
  bytes += {static_cast<char>(header.size()), 0};
  return bytes.append(header).append(data);
}

Result<Labels> labels_from(std::string_view bytes) {
  const Result<std::string> text = decode_text(bytes);
  return text ? parse_labels(*text) : text.status();
}

bool mentions(const Status& status, std::string_view words) {
  return status.message().find(words) != std::string::npos;
}

Tensor row(DType dtype, const Values& values) { return *make_tensor(dtype, {1, std::ssize(values)}, values); }

TEST_CASE("an array of any type survives being written and read") {
  for (size_t i = 0; i < dtype_names.size(); ++i) {
    for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{5}, Shape{2, 1, 3}}) {
      const Tensor written = *make_tensor(static_cast<DType>(i), shape, Values(element_count(shape), 1));
      const Result<Tensor> read = decode_npy(encode_npy(written));
      REQUIRE(read.ok());
      CHECK(check_close(*read, written, {}).ok());
    }
  }
}

TEST_CASE("an array cut short anywhere is an error") {
  const std::string whole = encode_npy(row(f32, {1, 2, 3}));
  for (size_t length = 0; length < whole.size(); ++length)
    CHECK_FALSE(decode_npy(whole.substr(0, length)).ok());
}

TEST_CASE("a header cannot ask for more memory than its file holds") {
  for (const std::string shape : {"(2000000000,)", "(9999999999, 9999999999)", "(-1,)", "(x,)", "2"}) {
    CAPTURE(shape);
    CHECK_FALSE(
        decode_npy(npy_with("{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + "}", "")).ok());
  }
}

TEST_CASE("a header may be spelled as other writers spell it") {
  const Result<Tensor> read =
      decode_npy(npy_with(R"({"shape":(2L,2L),"fortran_order":True,"descr":">i2"})", "\0\1\0\2\0\3\1\0"sv));
  REQUIRE(read.ok());
  CHECK(to_ints(*read) == Ints{1, 3, 2, 256});
}

TEST_CASE("labels read alike however they were saved") {
  const Labels expected = {{0, "sky"}, {1, "café, bar"}};
  for (const std::string_view bytes : {
           "sky\ncafé, bar"sv,
           "\xef\xbb\xbfsky\r\ncafé, bar\r\n\r\n"sv,
           "sky\rcafé, bar\r"sv,
           " sky \n\"caf\xe9, bar\"\n"sv,
           "\xff\xfes\0k\0y\0\n\0c\0a\0f\0\xe9\0,\0 \0b\0a\0r\0"sv,
           "\xfe\xff\0s\0k\0y\0\n\0c\0a\0f\0\xe9\0,\0 \0b\0a\0r"sv,
           "0 sky\n1 café, bar\n"sv,
           "1: café, bar\n\n0: sky\n"sv,
           "index,name\n0,sky\n,\n1,\"café, bar\"\n"sv,
           "Name,Class_ID\nsky,0\n\"café, bar\",1\n"sv,
           "id;label;colour\n1;café, bar;red\n0;sky;blue\n"sv,
           "0.0;sky;\n1\tcafé, bar\n"sv,
       }) {
    CAPTURE(std::string(bytes));
    const Result<Labels> labels = labels_from(bytes);
    REQUIRE(labels.ok());
    CHECK(*labels == expected);
  }
}

TEST_CASE("names that are or start with numbers stay names") {
  CHECK(*labels_from("7\n8\n,\n") == Labels{{0, "7"}, {1, "8"}, {2, ","}});
  CHECK(*labels_from("stop\n20 km/h\nyield") == Labels{{0, "stop"}, {1, "20 km/h"}, {2, "yield"}});
}

TEST_CASE("labels that could be misread are refused with their line") {
  CHECK(mentions(labels_from("sky\n\nsun\n").status(), "line 2"));
  CHECK(mentions(labels_from("0 sky\n1 sea\n1 sun\n").status(), "line 3"));
  CHECK(mentions(labels_from("0 sky\n1 sea\nsun\n").status(), "line 3"));
  CHECK(mentions(labels_from("\n").status(), "found none"));
}

TEST_CASE("labels in JSON or Python are refused, but names in brackets are not") {
  for (const char* text :
       {"[\n  \"sky\",\n  \"sea\"\n]\n", R"({"0": "sky", "1": "sea"})", "{0: 'sky', 1: 'sea'}"})
    CHECK_MESSAGE(mentions(labels_from(text).status(), "JSON or Python"), std::string(text));
  CHECK(*labels_from("[PAD]\n[UNK]\n") == Labels{{0, "[PAD]"}, {1, "[UNK]"}});
  CHECK(*labels_from("[0-2]\n[3-9]\n") == Labels{{0, "[0-2]"}, {1, "[3-9]"}});
}

TEST_CASE("a first row is passed over as a heading, but not as a class with a broken index") {
  const std::string rest = "\n1 sea\n2 sun\n";
  for (const char* row : {"O,sky", "0x sky", "0sky", "-1 sky", "0.5 sky", "sky", ",sky", "0,"})
    CHECK_MESSAGE(mentions(labels_from(row + rest).status(), "line 1"), std::string(row));
  for (const char* row : {"id,name", "# VOC 2012", ","})
    CHECK(*labels_from(row + rest) == Labels{{1, "sea"}, {2, "sun"}});
  CHECK(labels_from("names\n0 sky" + rest)->size() == 3);
}

TEST_CASE("a PNG survives being written and read, and no part of one does") {
  const Image image = {2, 1, 3, {1, 2, 3, 250, 251, 252}};
  const std::string bytes = *encode_png(image);
  CHECK(decode_image(bytes)->pixels == image.pixels);
  for (size_t length = 0; length < bytes.size(); ++length)
    CHECK_FALSE(decode_image(bytes.substr(0, length)).ok());
}

TEST_CASE("stretching samples at pixel centres, and averages when it shrinks") {
  CHECK(stretched({2, 1, 1, {0, 100}}, 4, 1).pixels == Pixels{0, 25, 75, 100});
  CHECK(stretched({1, 4, 1, {0, 0, 0, 160}}, 1, 1).pixels == Pixels{33});
}

TEST_CASE("an overlay tints the photo under each class but the background") {
  const ClassMap map = {.width = 2, .height = 1, .classes = {0, 1}};
  CHECK(colour_mask(map).pixels == Pixels{0, 0, 0, 128, 0, 0});
  CHECK(overlay(map, {4, 1, 3, Pixels(12, 50)}).pixels ==
        Pixels{50, 50, 50, 50, 50, 50, 96, 20, 20, 96, 20, 20});
}

TEST_CASE("outputs are right only within their rule") {
  const Tolerance by_norm = {Tolerance::Rule::norm, 0.01, 0};
  const Tolerance first_row = {Tolerance::Rule::norm, 0.01, 0, 1};
  const struct {
    Tensor got, want;
    Tolerance tolerance;
    bool right;
  } cases[] = {
      {row(f32, {1.0009, 9e-6}), row(f32, {1, 0}), {}, true},
      {row(f32, {1.0011, 0}), row(f32, {1, 0}), {}, false},
      {row(f32, {1, 2e-5}), row(f32, {1, 0}), {}, false},
      {row(f16, {1.009}), row(f16, {1}), {}, true},
      {row(f16, {1.02}), row(f16, {1}), {}, false},
      {row(f32, {NAN, INFINITY}), row(f32, {NAN, INFINITY}), {}, true},
      {row(f32, {NAN}), row(f32, {1}), {}, false},
      {row(f32, {1}), row(f32, {INFINITY}), {}, false},
      {row(f64, {1}), row(f32, {1}), {}, false},
      {row(f32, {1}), *row(f32, {1}).reshaped({1}), {}, false},
      {row(i64, {1000001}), row(i64, {1000000}), by_norm, false},
      {row(f32, {100, 0.9}), row(f32, {100, 0}), by_norm, true},
      {row(f32, {100, 1.1}), row(f32, {100, 0}), by_norm, false},
      {row(f32, {100, NAN}), row(f32, {100, 0}), by_norm, false},
      {row(f32, {100, 50}), row(f32, {100, 0}), first_row, true},
      {row(i32, {1, 2}), row(i32, {1, 3}), first_row, true},
      {row(i32, {2, 3}), row(i32, {1, 3}), first_row, false},
  };
  for (const auto& test : cases) {
    CAPTURE(&test - cases);
    CHECK(check_close(test.got, test.want, test.tolerance).ok() == test.right);
  }
}

}  // namespace
}  // namespace vkc::cli
