// The four bytes of a word, the lowest first.

uvec4 bytes_of(const uint word) { return uvec4(word) >> uvec4(0u, 8u, 16u, 24u) & 255u; }

// None may be above 255.
uint word_of(const uvec4 bytes) {
  const uvec4 placed = bytes << uvec4(0u, 8u, 16u, 24u);
  return placed.x | placed.y | placed.z | placed.w;
}
